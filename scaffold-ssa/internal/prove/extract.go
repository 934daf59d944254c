package prove

import (
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// extract holds the Extract functions to the fields that each manager sent.
func (p *serverProof) extract(ctx context.Context, name string, fields object) error {
	type part struct {
		suffix string
		fields object
		how    applying
	}
	parts := []part{{"", fields, applying{manager: first}}, {"", p.secondFields(ctx, name), applying{manager: second}}}
	if p.status != nil && p.Builders.hasExtract(p.kind, "Status") {
		parts = append(parts, part{"Status", p.status, applying{manager: first, status: true}})
	}
	for _, part := range parts {
		sent, before, err := p.send(ctx, name, part.fields, part.how)
		if err != nil {
			return err
		}
		own, err := p.Builders.extract(p.kind, part.suffix, part.how.manager, before.Object)
		if err != nil {
			return err
		}
		what := fmt.Sprintf("Extract%s%s for the %s manager", p.kind.Name, part.suffix, part.how.manager)
		// A default inside an atomic value belongs to the owner of that value.
		empty := func(d difference) bool { return d.value == nil || isHollow(d.value, project.Lost) }
		foreign := slices.DeleteFunc(notIn(own.object, sent, p.kind.Schema(), nil), func(d difference) bool { return empty(d) || d.absent && isDefault(d) })
		if len(foreign) > 0 {
			return fmt.Errorf("%s returns %s, which that manager did not send", what, describe(foreign))
		}
		if lost := slices.DeleteFunc(notIn(sent, own.object, p.kind.Schema(), nil), empty); len(lost) > 0 {
			return fmt.Errorf("%s lacks %s", what, describe(lost))
		}
		after, err := p.examples.apply(ctx, own.object, part.how)
		if err != nil {
			return doing("apply the result of "+what, err)
		}
		was, is := content(before.Object), content(after.Object)
		if changed := slices.DeleteFunc(slices.Concat(notIn(was, is, p.kind.Schema(), nil), notIn(is, was, p.kind.Schema(), nil)), empty); len(changed) > 0 {
			return fmt.Errorf("applying the result of %s changed %s", what, describe(changed))
		}
	}
	return nil
}
