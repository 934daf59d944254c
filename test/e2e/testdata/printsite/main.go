// Command printsite prints what a generated builder would send for a Site.
//
//	printsite NAME NAMESPACE
package main

import (
	"encoding/json"
	"log"
	"os"

	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	webv1ac "example.com/project-v4/api/applyconfiguration/web/v1"
)

func main() {
	site := webv1ac.Site(os.Args[1], os.Args[2]).WithSpec(webv1ac.SiteSpec().WithTemplate(corev1ac.PodTemplateSpec()))
	if err := json.NewEncoder(os.Stdout).Encode(site); err != nil {
		log.Fatal(err)
	}
}
