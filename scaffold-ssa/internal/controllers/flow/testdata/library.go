package toy

type Pod struct {
	Meta   `json:",inline"`
	Spec   Spec   `json:"spec"`
	Hidden string `json:"-"`
}

type Meta struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels,omitempty"`
}

type Spec struct {
	Image  string `json:"image"`
	Paused bool   `json:"paused"`
}

// The model in flow_test.go has stubs for these.
func get(*Pod) error
func see(string)
func seeFields(any)
func seeGuards()

// It has none for this.
func hash(string) string
