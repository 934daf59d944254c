package main

import (
	"fmt"
	"testing"
)

type widgetApplyConfiguration struct {
	Name  string `json:"name,omitempty"`
	Size  *int64 `json:"size,omitempty"`
	Color string `json:"color,omitempty"`
	Shade string `json:"shade,omitempty"`
}

func (b *widgetApplyConfiguration) WithSize(value int64) *widgetApplyConfiguration {
	b.Size = &value
	return b
}

// WithColor is broken: it sets a second field too.
func (b *widgetApplyConfiguration) WithColor(value string) *widgetApplyConfiguration {
	b.Color, b.Shade = value, value
	return b
}

func TestServe(t *testing.T) {
	kinds["Widget"] = func(name string) *widgetApplyConfiguration { return &widgetApplyConfiguration{Name: name} }
	for object, want := range map[string]string{
		`{"size":0}`:                `{"name":"a","size":0} []`,
		`{"size":9007199254740993}`: `{"name":"a","size":9007199254740993} []`,
		`{"size":"big"}`:            `{"name":"a"} [{[size] shape}]`,
		`{"color":"red"}`:           `{"name":"a","color":"red"} [{[color] setter}]`,
		`{"weight":1}`:              `{"name":"a"} [{[weight] setter}]`,
	} {
		answer := serve(request{Kind: "Widget", Name: "a", Namespace: "b", Object: []byte(object)})
		got := fmt.Sprintf("%s %v", answer.JSON, answer.Obstacles)
		if got != want || answer.Error != "" || answer.Namespaced {
			t.Errorf("%s gives %s, want %s; %+v", object, got, want, answer)
		}
	}
}
