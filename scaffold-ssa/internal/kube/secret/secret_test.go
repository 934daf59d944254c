package secret

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret/secrettest"
)

const vocabulary = "cannot log in with as the manager ready user failed name is not valid password admin"

func filterOf(values ...string) *Filter {
	f := NewFilter()
	f.AddCommon(vocabulary)
	for _, value := range values {
		f.AddValue(value)
	}
	return f
}

func TestNoEncodingGetsThrough(t *testing.T) {
	const sentence = "cannot log in with %s: the user is not valid"
	for seed := range uint64(500) {
		canary := secrettest.Canary(seed)
		f := filterOf(canary)
		forms := secrettest.Forms(canary, seed, 10)
		var inControl []string
		for _, form := range secrettest.Forms(f.StandIn(canary), seed, len(forms)) {
			inControl = append(inControl, form, fmt.Sprintf(sentence, form))
		}
		for _, form := range forms {
			// nil stands for a control run that has stopped early.
			for _, inControl := range [][]string{inControl, nil} {
				shown := f.Show(fmt.Sprintf(sentence, form), inControl)
				if !strings.HasPrefix(shown, "cannot log in with ") || !strings.HasSuffix(shown, "user is not valid") {
					t.Fatalf("seed %d: the sentence is lost: %s", seed, shown)
				}
				if part, found := secrettest.Leaked(shown+f.Show(form, inControl), forms); found {
					t.Fatalf("seed %d: %s is in %s", seed, part, shown)
				}
			}
		}
	}
}

func TestACommonWordIsHiddenOnlyWhereItIsTheSecret(t *testing.T) {
	f := filterOf("manager")
	other := f.StandIn("manager")
	inControl := []string{"the manager is not ready", "manager", "the manager cannot log in with " + other}
	for text, want := range map[string]string{
		"the manager is not ready":               "the manager is not ready",
		"the manager cannot log in with manager": "the manager cannot log in with <secret>",
		"the user cannot log in with MANAGER":    "the user cannot log in with <secret>",
	} {
		if got := f.Show(text, inControl); got != want {
			t.Errorf("got %s", got)
		}
	}
}

func TestTheConstantPartOfAValueIsHiddenWithTheRest(t *testing.T) {
	f := filterOf("hush-XQ7ZK2")
	f.AddControlValue("hush-PL9WM4")
	got := f.Show("cannot log in with hush-XQ7ZK2", []string{"cannot log in with hush-PL9WM4"})
	if got != "cannot log in with <secret>" {
		t.Errorf("got %s", got)
	}
}

func TestWhatTheControlRunRepeatsIsShown(t *testing.T) {
	f := filterOf("hunter2")
	const text = "2026-01-01T10:00:00Z image nginx:1.27 has 3 replicas"
	if got := f.Show(text, []string{strings.Replace(text, "00Z", "07Z", 1)}); got != text {
		t.Errorf("got %s", got)
	}
	if got := NewFilter().Show("x1 y2", nil); got != "x1 y2" {
		t.Errorf("without a Secret: %s", got)
	}
}

// The manager makes this Secret from a sample's spec, so the control run has the same value.
func TestAValueThatNoRunVariesIsHiddenToo(t *testing.T) {
	for seed := range uint64(100) {
		canary := secrettest.Canary(seed)
		f := filterOf(canary, "admin")
		f.AddPublic(canary + " nginx")
		f.AddControlValue(canary + " admin")
		forms := secrettest.Forms(canary, seed, 10)
		for _, form := range forms {
			text := "admin nginx: " + form
			shown := f.Show(text, []string{text})
			if part, found := secrettest.Leaked(shown, forms); found || !strings.HasPrefix(shown, "admin nginx") {
				t.Fatalf("seed %d: %s is in %s", seed, part, shown)
			}
		}
	}
}

func TestAStandInNamesNoHost(t *testing.T) {
	for range 200 {
		f := NewFilter()
		address, host := f.StandIn("192.168.10.1"), f.StandIn("db.example.io")
		if net.ParseIP(address) != nil || !regexp.MustCompile(`^\w\w\.\w{7}\.[a-z]\d$`).MatchString(host) {
			t.Fatalf("got %s and %s", address, host)
		}
		if pair := f.StandIn(`{"key":"key"}`); len(pair) != 13 || pair[2:5] != pair[8:11] || pair[2:5] == "key" {
			t.Fatalf("got %s", pair)
		}
	}
}

func TestAnErrorLosesItsQuotesOnlyIfThereIsASecret(t *testing.T) {
	err := errors.New(`a.yaml: line 2: cannot unmarshal "swordfish" into data`)
	for kind, want := range map[string]string{
		"ConfigMap": err.Error(),
		"Secret":    `a.yaml: line 2: cannot unmarshal "<secret>" into data`,
	} {
		files := map[string][]byte{"a.yaml": []byte("kind: " + kind + "\ndata: swordfish")}
		if got := WithoutQuotes(err, files); got.Error() != want {
			t.Errorf("with a %s, got %v", kind, got)
		}
	}
}
