// Package service runs a project's own stand-ins for the systems that its manager calls, on ports of this machine.
// It must not know manifests, servers or the manager.
package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Set is the services of one rehearsal. Both builds get those of the work tree, so that they meet the same world.
type Set struct {
	services []*service
	stage    *workspace.Workspace
}

type service struct {
	config.Service
	// program is an absolute path. main is a file of the package from which it is built, or nil.
	program string
	main    *gosource.File
}

func (s *service) address() string { return "127.0.0.1:" + strconv.Itoa(s.Port) }

// New finds the programs and picks the ports. A port stays the same in all runs, since a child may hold it.
// project is the user's own folder, and sources are the Go files in its stage.
func New(project, stage *workspace.Workspace, sources gosource.Files, configured []config.Service) (*Set, error) {
	set := &Set{stage: stage}
	for _, c := range configured {
		set.services = append(set.services, &service{Service: c})
	}
	for _, s := range set.services {
		if err := set.pickPort(s); err != nil {
			return nil, err
		}
	}
	variables := strings.NewReplacer(append(set.ports(), "$(PROJECT_DIR)", project.Dir())...)
	for _, s := range set.services {
		s.Command, _ = expand(variables, s.Command, nil)
		s.Args, s.Env = expand(variables, s.Args, s.Env)
		if err := s.findProgram(project, stage, sources); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (set *Set) pickPort(s *service) error {
	// Nobody holds the port between two runs. It is below those of the manager's webhooks and of outgoing connections.
	const first, count, tries = 11000, 9000, 100
	var err error
	for try := 0; s.Port == 0 && try < tries; try++ {
		candidate := &service{Service: config.Service{Port: first + rand.IntN(count)}}
		isTaken := slices.ContainsFunc(set.services, func(other *service) bool { return other.Port == candidate.Port })
		if err = checkFree(candidate.address()); err == nil && !isTaken {
			s.Port = candidate.Port
		}
	}
	if s.Port == 0 {
		return fmt.Errorf("no port is free for the service %s: %w", s.Name, err)
	}
	return nil
}

func checkFree(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}

// ports returns pairs of a variable and its value.
func (set *Set) ports() []string {
	var pairs []string
	for _, s := range set.services {
		pairs = append(pairs, "$("+s.PortVariable()+")", strconv.Itoa(s.Port))
	}
	return pairs
}

// WithPorts returns the settings with the services' ports in the manager's arguments and variables.
func (set *Set) WithPorts(settings config.Rehearse) config.Rehearse {
	settings.Args, settings.Env = expand(strings.NewReplacer(set.ports()...), settings.Args, settings.Env)
	return settings
}

func expand(variables *strings.Replacer, args []string, env map[string]string) ([]string, map[string]string) {
	args, env = slices.Clone(args), maps.Clone(env)
	for i, arg := range args {
		args[i] = variables.Replace(arg)
	}
	for name, value := range env {
		env[name] = variables.Replace(value)
	}
	return args, env
}

func (s *service) findProgram(project, stage *workspace.Workspace, sources gosource.Files) (err error) {
	if s.Main != "" {
		i := slices.IndexFunc(sources, func(f *gosource.File) bool {
			return f.Dir() == path.Clean(s.Main) && !f.IsTest() && f.PackageName() == "main"
		})
		if i < 0 {
			return s.At.Problemf("the service %s: %s is no main package", s.Name, s.Main).
				Next("name the folder of one, relative to the project")
		}
		s.main, s.program = sources[i], filepath.Join(stage.Dir(), workspace.ScratchDir, "services", s.Name)
		return nil
	}
	name := s.Command[0]
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		name = filepath.Join(project.Dir(), name)
	}
	if s.program, err = exec.LookPath(name); err != nil {
		return s.At.Problemf("the service %s: cannot run %s: %v", s.Name, s.Command[0], errors.Unwrap(err)).
			Next("name a program on the PATH or in the project, and give each argument as an item of its own")
	}
	s.Args = slices.Concat(s.Command[1:], s.Args)
	return nil
}

// Build compiles the services that are Go packages.
func (set *Set) Build(ctx context.Context) error {
	for _, s := range set.services {
		if s.main == nil {
			continue
		}
		runner, err := set.stage.In(s.main.Module).ForThisMachine(ctx)
		if err == nil {
			dir := "./" + s.main.Module.Rel(s.main.Dir())
			_, err = runner.Go(ctx, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", s.program, dir)
		}
		if failure := gotool.AsFailure(err); failure != nil {
			said := strings.Join(gotool.FirstLines(set.stage.Relative(failure.Stderr), 10), "\n    ")
			return s.At.Problemf("the service %s does not build:\n    %s", s.Name, said).
				Next("mend it, so that go build succeeds in " + s.Main)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
