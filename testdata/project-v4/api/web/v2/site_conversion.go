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

package v2

import (
	"sigs.k8s.io/controller-runtime/pkg/conversion"

	webv1 "example.com/project-v4/api/web/v1"
)

// During an apply, the server also converts Sites from which it has taken some
// manager's fields, required ones included. So neither direction may count on a
// field being set, or fill one in.

// ConvertTo converts this Site (v2) to the Hub version (v1).
func (src *Site) ConvertTo(dstRaw conversion.Hub) error {
	dst := dstRaw.(*webv1.Site)
	dst.ObjectMeta = src.ObjectMeta
	dst.Spec = webv1.SiteSpec{
		Replicas: src.Spec.Replicas,
		Suspend:  src.Spec.Suspend,
		Hosts:    src.Spec.Hosts,
		Pages:    src.Spec.Pages,
		Template: src.Spec.Template,
	}
	for _, route := range src.Spec.Routes {
		dst.Spec.Routes = append(dst.Spec.Routes, webv1.Route(route))
	}
	if cache := src.Spec.Cache; cache != nil {
		dst.Spec.Cache = &webv1.Cache{Visibility: cache.Visibility, Expiry: (*webv1.Expiry)(cache.Expiry)}
	}
	dst.Status = webv1.SiteStatus(src.Status)
	return nil
}

// ConvertFrom converts the Hub version (v1) to this Site (v2).
func (dst *Site) ConvertFrom(srcRaw conversion.Hub) error {
	src := srcRaw.(*webv1.Site)
	dst.ObjectMeta = src.ObjectMeta
	dst.Spec = SiteSpec{
		Replicas: src.Spec.Replicas,
		Suspend:  src.Spec.Suspend,
		Hosts:    src.Spec.Hosts,
		Pages:    src.Spec.Pages,
		Template: src.Spec.Template,
	}
	for _, route := range src.Spec.Routes {
		dst.Spec.Routes = append(dst.Spec.Routes, Route(route))
	}
	if cache := src.Spec.Cache; cache != nil {
		dst.Spec.Cache = &Cache{Visibility: cache.Visibility, Expiry: (*Expiry)(cache.Expiry)}
	}
	dst.Status = SiteStatus(src.Status)
	return nil
}
