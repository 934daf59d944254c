package actor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// This file gives the cluster Nodes, which every real one has.

// nodes returns those that the samples' node selectors match. A manager that may look at Nodes gets a second, which
// also has each condition that a sample names.
func (u User) nodes() []*unstructured.Unstructured {
	count := 1
	if u.Input.MayUse("nodes") {
		count++
	}
	labels := map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	conditions := []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	for _, s := range u.Input.Spare {
		run.Walk(jsonobj.Content(s.Object.Object), func(at run.Node) bool {
			object, isObject := at.Value.(jsonobj.Object)
			kind, hasType := object["type"].(string)
			switch {
			case isObject && strings.HasSuffix(strings.ToLower(at.Path.Last()), "nodeselector"):
				maps.Copy(labels, selectedLabels(object))
			case hasType && at.Path.Parent().Last() == "conditions":
				conditions = append(conditions, corev1.NodeCondition{
					Type: corev1.NodeConditionType(kind), Status: corev1.ConditionTrue,
				})
			}
			return true
		})
	}

	var nodes []*unstructured.Unstructured
	for i, conditions := range [][]corev1.NodeCondition{conditions[:1], conditions}[:count] {
		node := corev1.Node{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}}
		node.Name, node.Labels = fmt.Sprint(nodePrefix, i+1), maps.Clone(labels)
		node.Labels[corev1.LabelHostname] = node.Name
		node.Status.Conditions = conditions
		node.Status.Addresses = []corev1.NodeAddress{
			{Type: corev1.NodeInternalIP, Address: fmt.Sprint("239.97.0.", i+1)}, // as unreachable as a Pod's
		}
		content, _ := jsonobj.Decode(jsonobj.Encode(node)) // it was just encoded
		nodes = append(nodes, &unstructured.Unstructured{Object: content})
	}
	return nodes
}

const nodePrefix = "rehearsal-node-"

// IsLastNode picks the Node that may leave the cluster.
func IsLastNode(id run.ID) bool { return id == run.ID{Kind: "Node", Name: nodePrefix + "2"} }

// selectedLabels takes a label selector, or a plain map of labels.
func selectedLabels(selector jsonobj.Object) map[string]string {
	labels := map[string]string{}
	matchLabels, _ := selector["matchLabels"].(jsonobj.Object)
	for _, entries := range []jsonobj.Object{selector, matchLabels} {
		for name, value := range entries {
			if text, isText := value.(string); isText {
				labels[name] = text
			}
		}
	}
	var typed metav1.LabelSelector
	_ = json.Unmarshal(jsonobj.Encode(selector), &typed) // a plain map has no expressions
	for _, expression := range typed.MatchExpressions {
		if expression.Operator == metav1.LabelSelectorOpIn || expression.Operator == metav1.LabelSelectorOpExists {
			labels[expression.Key] = cmp.Or(expression.Values...)
		}
	}
	return labels
}
