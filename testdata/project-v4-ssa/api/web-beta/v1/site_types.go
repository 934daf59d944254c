/*
Copyright 2026.

Licensed under the Apache License, Version 2.0 (the "License");
you may not use this file except in compliance with the License.
You may obtain a copy of the License at

    http://www.apache.org/licenses/LICENSE-2.0

Unless required by applicable law or agreed to in writing, software
distributed under the License is distributed on an "AS IS" BASIS,
WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
See the License for the specific language governing permissions and
limitations under the License.
*/

package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SiteSpec defines the desired state of Site.
type SiteSpec struct {
	// replicas is the number of Pods that serve the preview.
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=0
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// hosts are the names that the preview answers to, in order of preference.
	// +listType=atomic
	// +optional
	Hosts []string `json:"hosts,omitempty"`

	// experiments are the features on trial.
	// +listType=map
	// +listMapKey=name
	// +optional
	Experiments []Experiment `json:"experiments,omitempty"`
}

// Experiment is a feature on trial.
type Experiment struct {
	// name identifies the experiment.
	// +kubebuilder:validation:MinLength=1
	// +required
	Name string `json:"name"`

	// audience is who sees it.
	// +optional
	Audience string `json:"audience,omitempty"`
}

// SiteStatus defines the observed state of Site.
type SiteStatus struct {
	// conditions represent the current state of the Site.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status

// Site is the Schema for the sites API.
type Site struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is a standard object metadata
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec defines the desired state of Site
	// +required
	Spec SiteSpec `json:"spec"`

	// status defines the observed state of Site
	// +optional
	Status SiteStatus `json:"status,omitzero"`
}

// +kubebuilder:object:root=true

// SiteList contains a list of Site.
type SiteList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Site `json:"items"`
}

func init() {
	SchemeBuilder.Register(&Site{}, &SiteList{})
}
