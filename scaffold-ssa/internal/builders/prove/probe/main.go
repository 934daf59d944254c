//go:build go1.21

// The probe builds objects through generated constructors and setters, and
// prints their JSON. It is copied into the staged module with a file that fills
// in the tables below, so it imports nothing but the standard library. The build
// line keeps it compiling in modules with an older go line.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
)

var (
	// kinds holds each Kind's constructor, and extractors its Extract functions.
	kinds      = map[string]any{}
	extractors = map[string]any{}
	// constructors holds those of the nested builders.
	constructors []any
)

type request struct {
	Kind, Name, Namespace string
	Object                json.RawMessage
	// Extract names a function that takes Object as the stored one, for Manager.
	Extract, Manager string
}

type response struct {
	JSON      json.RawMessage
	Obstacles []obstacle
	// Namespaced is whether the constructor takes a namespace.
	Namespaced bool
	Error      string
}

func main() {
	for _, constructor := range constructors {
		constructorOf[reflect.TypeOf(constructor).Out(0)] = reflect.ValueOf(constructor)
	}
	if err := converse(os.Stdin, os.Stdout); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
	}
}

// converse answers requests until their end.
func converse(in io.Reader, out io.Writer) error {
	requests := json.NewDecoder(in)
	responses := json.NewEncoder(out)
	var answer response // the first, empty one says that the probe runs
	for {
		if err := responses.Encode(answer); err != nil {
			return err
		}
		var ask request
		if err := requests.Decode(&ask); err != nil {
			return err
		}
		answer = serve(ask)
	}
}

func serve(ask request) (answer response) {
	defer func() {
		if panicked := recover(); panicked != nil {
			answer.Error = fmt.Sprint("the builder panics: ", panicked)
		}
	}()
	var built reflect.Value
	var err error
	if ask.Extract != "" {
		built, err = extract(ask)
	} else {
		built, err = construct(ask, &answer)
	}
	if err == nil {
		answer.JSON, err = json.Marshal(built.Interface())
	}
	if err != nil {
		answer.Error = err.Error()
	}
	return answer
}

func construct(ask request, answer *response) (reflect.Value, error) {
	constructor := reflect.ValueOf(kinds[ask.Kind])
	args := []reflect.Value{reflect.ValueOf(ask.Name), reflect.ValueOf(ask.Namespace)}
	args = args[:constructor.Type().NumIn()]
	answer.Namespaced = len(args) == 2
	built := constructor.Call(args)[0]

	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(ask.Object))
	decoder.UseNumber() // a float64 would not hold every int64
	if err := decoder.Decode(&fields); err != nil {
		return built, err
	}
	var c construction
	c.fill(built, built.Elem().Type(), nil, fields, nil)
	answer.Obstacles = c.obstacles
	return built, nil
}

func extract(ask request) (reflect.Value, error) {
	function := reflect.ValueOf(extractors[ask.Extract])
	stored := reflect.New(function.Type().In(0).Elem())
	if err := json.Unmarshal(ask.Object, stored.Interface()); err != nil {
		return stored, err
	}
	results := function.Call([]reflect.Value{stored, reflect.ValueOf(ask.Manager)})
	err, _ := results[1].Interface().(error)
	return results[0], err
}
