package config

import "time"

// Rehearse is what a project says about running its manager, where its files do not. Paths are relative to the project.
type Rehearse struct {
	// Main is the folder of the manager's main package, and Binary its name in production.
	Main, Binary string
	// Manifests stand in for config/default: kustomizations, files, or folders of files.
	Manifests []string
	// Args follow those of the manifest, and Env overrides its variables.
	Args []string
	Env  map[string]string
	// CRDs are those of other projects, and Objects what the samples need beside them.
	CRDs, Objects []string
	// Ignore has fields as findings name them, each with all that is below it.
	Ignore []string
	// NoWebhooks leaves the admission webhooks out.
	NoWebhooks bool
	// Patience is how long a reconcile may wait in one place. Zero is the default.
	Patience time.Duration
}

func (r *Rehearse) keys() map[string]reader {
	return map[string]reader{
		"main":      into(&r.Main),
		"binary":    into(&r.Binary),
		"manifests": appendTo(&r.Manifests),
		"args":      appendTo(&r.Args),
		"env":       addTo(&r.Env),
		"crds":      appendTo(&r.CRDs),
		"objects":   appendTo(&r.Objects),
		"ignore":    appendTo(&r.Ignore),
		"webhooks":  r.setWebhooks,
		"patience":  r.setPatience,
	}
}

func (r *Rehearse) setWebhooks(value node) error {
	var wanted bool
	if err := value.Decode(&wanted); err != nil || value.isNull() {
		return value.position().Problemf("webhooks is %q", value.Value).Next("write true or false")
	}
	r.NoWebhooks = !wanted
	return nil
}

func (r *Rehearse) setPatience(value node) error {
	patience, err := time.ParseDuration(value.Value)
	if err != nil || patience <= 0 {
		return value.position().Problemf("patience is %q", value.Value).Next("write a time such as 10s")
	}
	r.Patience = patience
	return nil
}
