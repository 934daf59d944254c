package world

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
)

// podOf describes the manager's Pod, with a ServiceAccount token such as the kubelet would get.
func (s *Server) podOf(ctx context.Context, build *Build) (manager.Pod, error) {
	c := build.Install.Container
	request := &unstructured.Unstructured{Object: jsonobj.Object{
		"apiVersion": "authentication.k8s.io/v1",
		"kind":       "TokenRequest",
		"metadata":   jsonobj.Object{"name": c.ServiceAccount},
		"spec":       jsonobj.Object{"expirationSeconds": int64((24 * time.Hour).Seconds())},
	}}
	accounts := s.client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "serviceaccounts"})
	answer, err := accounts.Namespace(c.Namespace).Create(ctx, request, metav1.CreateOptions{}, "token")
	if err != nil {
		return manager.Pod{}, fmt.Errorf("getting a token for the ServiceAccount %s: %w", c.ServiceAccount, err)
	}
	token, _ := jsonobj.Get(answer.Object, "status", "token").(string)
	return manager.Pod{
		Args:      c.Args,
		Env:       c.Env,
		Namespace: c.Namespace,
		Token:     token,
		Files:     c.Files,
		Mounts:    c.Mounts,
		CertDirs:  c.CertDirs,

		ProjectDirs: build.Install.ProjectDirs,
	}, nil
}
