// Command oldclient is someone else's program, written for the classic API. It
// sets a page of a Site with Get and Update, and prints the Site's version and URL.
//
//	oldclient KUBECONFIG NAMESPACE NAME PAGE CONTENT
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1 "example.com/project-v4/api/web/v1"
)

func main() {
	if err := setPage(os.Args[1], client.ObjectKey{Namespace: os.Args[2], Name: os.Args[3]}, os.Args[4], os.Args[5]); err != nil {
		log.Fatal(err)
	}
}

func setPage(kubeconfig string, key client.ObjectKey, page, content string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	if err := webv1.AddToScheme(scheme); err != nil {
		return err
	}
	c, err := client.New(config, client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	site := &webv1.Site{}
	if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(context.Background(), key, site); err != nil {
			return err
		}
		site.Spec.Pages[page] = content
		return c.Update(context.Background(), site)
	}); err != nil {
		return err
	}
	fmt.Println(webv1.GroupVersion, site.Status.URL)
	return nil
}
