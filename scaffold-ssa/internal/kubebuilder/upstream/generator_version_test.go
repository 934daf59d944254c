package upstream

import "testing"

func TestGeneratorMatchesClientGo(t *testing.T) {
	for controllerRuntime, want := range map[string]string{
		"v0.23.1":        "v0.35.12",
		"v0.25.0-beta.1": "v0.37.2",
		"v0.30.2":        "v0.42.0",
	} {
		got, err := generatorFor(controllerRuntime)
		if got != want || err != nil {
			t.Errorf("generatorFor(%s) = %q, %v; want %q", controllerRuntime, got, err, want)
		}
	}

	got, err := generatorFor("v1.0.0")
	if got != "" || err == nil {
		t.Errorf("generatorFor(v1.0.0) = %q, %v; want only an error", got, err)
	}
}
