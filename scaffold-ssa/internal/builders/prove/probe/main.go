//go:build go1.21

// The probe reads objects as JSON, makes each again by calling generated constructors and setters
// through reflection, and prints the builder's JSON. Package prove copies it into the staged
// project, with a tables.go that fills in the tables below, so it may import only the standard
// library. The build constraint keeps it compiling in modules whose go.mod names an older Go.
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
	// constructors holds the constructors of the builders that are no Kinds.
	constructors []any
)

type request struct {
	Kind, Name, Namespace string
	Object                json.RawMessage
	// Extract, if set, names an Extract function to call with Object and Manager.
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
	if err := serveAll(os.Stdin, os.Stdout); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
	}
}

// serveAll answers requests until the input ends.
func serveAll(in io.Reader, out io.Writer) error {
	requests := json.NewDecoder(in)
	responses := json.NewEncoder(out)
	var answer response // the first, empty one says that the probe runs
	for {
		if err := responses.Encode(answer); err != nil {
			return err
		}
		var req request
		if err := requests.Decode(&req); err != nil {
			return err
		}
		answer = serve(req)
	}
}

func serve(req request) (answer response) {
	defer func() {
		if panicked := recover(); panicked != nil {
			answer.Error = fmt.Sprint("the builder panics: ", panicked)
		}
	}()
	var built reflect.Value
	var err error
	if req.Extract != "" {
		built, err = extract(req)
	} else {
		built, err = construct(req, &answer)
	}
	if err == nil {
		answer.JSON, err = json.Marshal(built.Interface())
	}
	if err != nil {
		answer.Error = err.Error()
	}
	return answer
}

func construct(req request, answer *response) (reflect.Value, error) {
	constructor := reflect.ValueOf(kinds[req.Kind])
	args := []reflect.Value{reflect.ValueOf(req.Name), reflect.ValueOf(req.Namespace)}
	args = args[:constructor.Type().NumIn()]
	answer.Namespaced = len(args) == 2
	built := constructor.Call(args)[0]

	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(req.Object))
	decoder.UseNumber() // a float64 would not hold every int64
	if err := decoder.Decode(&fields); err != nil {
		return built, err
	}
	var c construction
	c.fill(built, built.Elem().Type(), nil, fields, nil)
	answer.Obstacles = c.obstacles
	return built, nil
}

func extract(req request) (reflect.Value, error) {
	function := reflect.ValueOf(extractors[req.Extract])
	stored := reflect.New(function.Type().In(0).Elem())
	if err := json.Unmarshal(req.Object, stored.Interface()); err != nil {
		return stored, err
	}
	results := function.Call([]reflect.Value{stored, reflect.ValueOf(req.Manager)})
	err, _ := results[1].Interface().(error)
	return results[0], err
}
