package config

import "time"

// Rehearse is the "rehearse" section. It says how to run the project's manager where the tool
// cannot tell from the project's files. Paths are relative to the project.
type Rehearse struct {
	// Main is the folder of the manager's main package, and Binary its name in production.
	Main, Binary string
	// Manifests replace config/default. Each is a kustomization, a file or a folder of files.
	Manifests []string
	// Args are appended to the manager's arguments in the manifests, and Env overrides its variables there.
	Args []string
	Env  map[string]string
	// CRDs are the files with other projects' CRDs, and Objects those with objects that the samples depend on.
	CRDs, Objects []string
	// Ignore lists fields, named as in findings, that the rehearsal ignores. Each includes the fields below it.
	Ignore []string
	// NoWebhooks leaves the admission webhooks out.
	NoWebhooks bool
	// Patience is how long a reconcile may wait in one place. Zero selects the default.
	Patience time.Duration
}

func (r *Rehearse) keys() map[string]reader {
	return map[string]reader{
		"main":      readString(&r.Main),
		"binary":    readString(&r.Binary),
		"manifests": readList(&r.Manifests),
		"args":      readList(&r.Args),
		"env":       readMap(&r.Env),
		"crds":      readList(&r.CRDs),
		"objects":   readList(&r.Objects),
		"ignore":    readList(&r.Ignore),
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
