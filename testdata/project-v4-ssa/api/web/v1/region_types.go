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

// RegionSpec defines the desired state of Region.
type RegionSpec struct {
	// replicas is the number of edge proxies in each zone.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=0
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// hosts are the region's entry points, in order of preference.
	// +listType=atomic
	// +optional
	Hosts []string `json:"hosts,omitempty"`

	// zones are the parts of the region.
	// +listType=map
	// +listMapKey=name
	// +optional
	Zones []Zone `json:"zones,omitempty"`
}

// Zone is a part of a region that fails on its own.
type Zone struct {
	// name identifies the zone.
	// +kubebuilder:validation:MinLength=1
	// +required
	Name string `json:"name"`

	// provider is who runs the zone.
	// +optional
	Provider string `json:"provider,omitempty"`
}

// RegionStatus defines the observed state of Region.
type RegionStatus struct {
	// conditions represent the current state of the Region.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// +genclient
// +genclient:nonNamespaced
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster

// Region is the Schema for the regions API.
type Region struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is a standard object metadata
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec defines the desired state of Region
	// +required
	Spec RegionSpec `json:"spec"`

	// status defines the observed state of Region
	// +optional
	Status RegionStatus `json:"status,omitzero"`
}

// +kubebuilder:object:root=true

// RegionList contains a list of Region.
type RegionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Region `json:"items"`
}

func init() {
	SchemeBuilder.Register(&Region{}, &RegionList{})
}
