package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Service is an item of rehearse.services: the project's own stand-in for a system that its manager calls.
type Service struct {
	Name string
	// Main is the folder of a Go main package of the project, and Command any other program. One of them is set.
	Main    string
	Command []string
	Args    []string
	Env     map[string]string
	// Port is where it listens on 127.0.0.1. Zero lets the tool pick a free one.
	Port int
	At   report.Position
}

// PortVariable is the name by which arguments and variables refer to the service's port.
func (s Service) PortVariable() string {
	return strings.ToUpper(strings.ReplaceAll(s.Name, "-", "_")) + "_PORT"
}

var serviceName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

func (r *Rehearse) addService(item node) error {
	s := Service{At: item.position()}
	err := item.fields(map[string]reader{
		"name":    readString(&s.Name),
		"main":    readString(&s.Main),
		"command": readList(&s.Command),
		"args":    readList(&s.Args),
		"env":     readMap(&s.Env),
		"port":    s.setPort,
	})
	hasCommand := len(s.Command) > 0 && s.Command[0] != ""
	switch {
	case err != nil:
		return err
	case !serviceName.MatchString(s.Name):
		return s.At.Problemf("a service has the name %q", s.Name).
			Next("give it a name of letters, digits and dashes, such as vault; its port is then $(VAULT_PORT)")
	case hasCommand == (s.Main != ""):
		return s.At.Problemf("the service %s needs either main or command", s.Name).
			Next("name the folder of a Go main package under main, or list a program and its arguments under command")
	case slices.ContainsFunc(r.Services, func(other Service) bool { return other.PortVariable() == s.PortVariable() }):
		return s.At.Problemf("two services have the variable %s", s.PortVariable()).Next("rename one of them")
	}
	r.Services = append(r.Services, s)
	return nil
}

func (s *Service) setPort(value node) error {
	port, err := strconv.ParseUint(value.Value, 10, 16)
	if err != nil || port == 0 {
		return value.position().Problemf("port is %q", value.Value).
			Next("write a number from 1 to 65535, or leave the key out to get a free port")
	}
	s.Port = int(port)
	return nil
}
