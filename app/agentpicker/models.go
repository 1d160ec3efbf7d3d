package agentpicker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// offer is what one CLI has said of its models.
type offer struct {
	from source
	task.Catalog
}

// source is what a list of models depends on.
type source struct {
	agent         task.AgentID
	account, path string
}

func (p *Picker) source() source {
	return source{p.chosen.Agent, p.Options().Account, p.agent().Path}
}

func (p *Picker) catalog() task.Catalog {
	if p.offer.from != p.source() {
		return task.Catalog{}
	}
	return p.offer.Catalog
}

// listOpened asks for the models. Asking starts the CLI, so it waits until someone looks.
func (p *Picker) listOpened(typed string) {
	agent := p.agent()
	from := p.source()
	if typed != "" || p.loading.Busy() && from == p.offer.from {
		return
	}
	p.loading.Cancel()
	p.offer = offer{from, p.catalog()}
	switch {
	case !agent.Abilities.Models:
		p.noteLists(agent.Name+" lists no models; type an id as it spells it.", "")
		return
	case len(p.offer.Models) == 0:
		asking := "Asking " + agent.Name + " what it offers…"
		p.noteLists(asking, asking)
	}
	session.Call(p.session, &p.loading, func(ctx context.Context, c *api.Client) (api.Models, error) {
		return c.Models(ctx, from.agent, api.Inquiry{Account: from.account})
	}, func(models api.Models, err error) {
		p.noteLists(models.Note, "")
		if err != nil {
			p.noteLists(err.Error()+" You can still type an id.", "")
		}
		// A check that was running has found the path by now.
		from.path = p.session.Agent(from.agent).Path
		p.offer = offer{from, models.Catalog}
		p.show()
	})
}

func (p *Picker) noteLists(models, efforts string) {
	p.Model.SetNote(models)
	p.Effort.SetNote(efforts)
}

func (p *Picker) models() []kit.Option {
	catalog := p.catalog()
	options := []kit.Option{{Label: p.Model.Placeholder, Hint: task.OneLine(cmp.Or(catalog.Current, "the CLI's own"), 30)}}
	add := func(model task.Model) {
		if task.IsModelID(model.ID) && !slices.ContainsFunc(options, func(o kit.Option) bool { return o.Value == model.ID }) {
			option := kit.Option{Value: model.ID, Label: model.ID}
			if !strings.EqualFold(model.Label, model.ID) {
				option.Detail = model.Label
			}
			options = append(options, option)
		}
	}
	for _, model := range catalog.Models {
		add(model)
	}
	add(task.Model{ID: p.chosen.Model})
	return options
}

// effortsOf returns the efforts that a model takes, as far as its CLI has said.
func (p *Picker) effortsOf(id string) []string {
	catalog := p.catalog()
	all := p.agent().Efforts
	for _, model := range catalog.Models {
		if model.ID == cmp.Or(id, catalog.Current) && len(model.Efforts) > 0 {
			return slices.DeleteFunc(slices.Clone(all), func(effort string) bool { return !slices.Contains(model.Efforts, effort) })
		}
	}
	return all
}

func (p *Picker) efforts() (options []kit.Option) {
	// A model that names its effort cannot be without one.
	if p.agent().PickEffort(api.Choice{Model: p.chosen.Model}, "").Effort == "" {
		options = append(options, kit.Option{Label: p.Effort.Placeholder, Hint: p.catalog().CurrentEffort})
	}
	offered := p.effortsOf(p.chosen.Model)
	for _, effort := range p.agent().Efforts {
		if effort == p.chosen.Effort || slices.Contains(offered, effort) {
			options = append(options, kit.Option{Value: effort, Label: effort + " effort"})
		}
	}
	return options
}

func (p *Picker) pickModel(typed string) {
	model := strings.Trim(typed, "\ufeff\"'` ")
	if model != "" && !task.IsModelID(model) {
		p.refuse(fmt.Sprintf("“%s” is not a model id; pick one from the list, or type it as %s spells it.", task.OneLine(typed, 60), p.agent().Name))
		return
	}
	p.choose(func(o *task.Options) {
		if !slices.Contains(p.effortsOf(model), o.Effort) {
			o.Effort = ""
		}
		choice := p.agent().PickModel(api.Choice{Model: o.Model, Effort: o.Effort}, model)
		o.Model = choice.Model
		o.Effort = choice.Effort
	})
}

func (p *Picker) pickEffort(typed string) {
	agent := p.agent()
	effort := strings.ToLower(typed)
	if effort != "" && !slices.Contains(agent.Efforts, effort) {
		p.refuse(fmt.Sprintf("%s has no effort “%s”; choose one of %s.", agent.Name, task.OneLine(typed, 60), strings.Join(agent.Efforts, ", ")))
		return
	}
	p.choose(func(o *task.Options) {
		// The CLI's own model may name an effort too, which would contradict this one.
		if own := p.catalog().Current; o.Model == "" && effort != "" && task.IsModelID(own) && agent.PickEffort(api.Choice{Model: own}, effort).Model != own {
			o.Model = own
		}
		choice := agent.PickEffort(api.Choice{Model: o.Model, Effort: o.Effort}, effort)
		o.Model = choice.Model
		o.Effort = choice.Effort
	})
}
