package relpath

import "testing"

func TestWithin(t *testing.T) {
	for name, want := range map[string]bool{"api": true, "api/v1": true, "apis": false, "pkg/api": false} {
		if Within(name, "api") != want || WithinAny(name, []string{"cmd", "api"}) != want {
			t.Errorf("%s is within api: want %v", name, want)
		}
	}
	if !Within("api", ".") {
		t.Error("everything is within the top")
	}
}

func TestHiddenFromGo(t *testing.T) {
	for name, want := range map[string]bool{
		"api/v1/a.go":     false,
		"vendored/a.go":   false,
		"a/vendor/a.go":   true,
		"a/testdata/a.go": true,
		"_tools/a.go":     true,
		"a/.cache/a.go":   true,
	} {
		if HiddenFromGo(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
