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
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SiteSpec defines the desired state of Site.
type SiteSpec struct {
	// replicas is the number of Pods that serve the site.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// suspend scales the site to zero without forgetting replicas.
	// +optional
	Suspend bool `json:"suspend"`

	// hosts are the names that the site answers to. The first is canonical, so
	// the order matters and the list has one owner.
	// +listType=atomic
	// +optional
	Hosts []string `json:"hosts,omitempty"`

	// routes send request paths to pages. Each may have an owner of its own.
	// +listType=map
	// +listMapKey=path
	// +optional
	Routes []Route `json:"routes,omitempty"`

	// pages holds the site's files by name.
	// +optional
	Pages map[string]string `json:"pages,omitempty"`

	// cache says what clients may keep.
	// +optional
	Cache *Cache `json:"cache,omitempty"`

	// template describes the Pods that serve the site.
	// +required
	Template corev1.PodTemplateSpec `json:"template"`
}

// Route sends one request path to a page.
type Route struct {
	// path is the request path.
	// +kubebuilder:validation:MinLength=1
	// +required
	Path string `json:"path"`

	// page is a key of the site's pages.
	// +optional
	Page string `json:"page,omitempty"`

	// code is the HTTP status of the response.
	// +kubebuilder:default=200
	// +optional
	Code int32 `json:"code,omitempty"`
}

// Cache says what clients may keep.
type Cache struct {
	// visibility says whether shared caches may keep a response.
	// +kubebuilder:validation:Enum=Public;Private
	// +kubebuilder:default=Private
	// +optional
	Visibility string `json:"visibility,omitempty"`

	// expiry says for how long.
	// +optional
	Expiry *Expiry `json:"expiry,omitempty"`
}

// Expiry bounds the age of a cached response.
type Expiry struct {
	// seconds is the greatest age.
	// +kubebuilder:validation:Minimum=0
	// +required
	Seconds int32 `json:"seconds"`

	// revalidate forbids the use of an expired response.
	// +optional
	Revalidate bool `json:"revalidate,omitempty"`
}

// SiteStatus defines the observed state of Site.
type SiteStatus struct {
	// url is where the site is served. It is absent if there are no hosts.
	// +optional
	URL string `json:"url,omitempty"`

	// availableReplicas is the number of Pods that serve the site now.
	// +optional
	AvailableReplicas int32 `json:"availableReplicas,omitempty"`

	// conditions represent the current state of the Site.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:storageversion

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
