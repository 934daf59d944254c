package config

import "time"

// Rehearse is the "rehearse" section. It says how to run the project's manager where the tool
// cannot tell from the project's files. Paths are relative to the project.
type Rehearse struct {
	// Main is the folder of the manager's main package, and Binary its name in production.
	Main, Binary string
	// Manifests replace config/default. Each is a kustomization, a Helm chart, a file or a folder of files.
	Manifests []string
	// Values are the files of values with which a Helm chart is rendered.
	Values []string
	// Args are appended to the manager's arguments in the manifests, and Env overrides its variables there.
	Args []string
	Env  map[string]string
	// CRDs are the files with other projects' CRDs. An import path names a folder of a required module.
	CRDs []string
	// NoSuppliedCRDs keeps the tool from looking for the CRDs of other projects by itself.
	NoSuppliedCRDs bool
	// Objects are the files with objects that the samples depend on.
	Objects  []string
	Services []Service
	// Ignore lists fields, named as in findings, that the rehearsal ignores. Each includes the fields below it.
	Ignore []string
	// NoWebhooks leaves the admission webhooks out.
	NoWebhooks bool
	// NoPods keeps all Pods pending.
	NoPods bool
	// Patience is how long a reconcile may wait in one place. Zero selects the default.
	Patience time.Duration
}

func (r *Rehearse) keys() map[string]reader {
	return map[string]reader{
		"main":        readString(&r.Main),
		"binary":      readString(&r.Binary),
		"manifests":   readList(&r.Manifests),
		"args":        readList(&r.Args),
		"env":         readMap(&r.Env),
		"crds":        readList(&r.CRDs),
		"objects":     readList(&r.Objects),
		"ignore":      readList(&r.Ignore),
		"values":      readList(&r.Values),
		"services":    func(list node) error { return list.items(r.addService) },
		"webhooks":    readOff(&r.NoWebhooks),
		"pods":        readOff(&r.NoPods),
		"supply-crds": readOff(&r.NoSuppliedCRDs),
		"patience":    r.setPatience,
	}
}

// readOff reads a switch that is on by default.
func readOff(isOff *bool) reader {
	return func(value node) error {
		var isOn bool
		if err := value.Decode(&isOn); err != nil || value.isNull() {
			return value.position().Problemf("%s is %q", value.key, value.Value).Next("write true or false")
		}
		*isOff = !isOn
		return nil
	}
}

func (r *Rehearse) setPatience(value node) error {
	patience, err := time.ParseDuration(value.Value)
	if err != nil || patience <= 0 {
		return value.position().Problemf("patience is %q", value.Value).Next("write a time such as 10s")
	}
	r.Patience = patience
	return nil
}
