package acp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
	"drover/convoy/task"
)

// Models opens a session, sends no prompt, and returns the models on offer.
func (c Custom) Models(cli agents.CLI) (task.Catalog, error) {
	// A session needs a folder, and this question belongs to no project.
	d := newDecoder(agents.Turn{Worktree: os.TempDir()}, Quirks{Authenticates: true})
	var first agents.Output
	d.Start(&first)
	reply, err := cli.Ask(agents.Query{Args: c.Args, Input: bytes.Join(first.Input, nil), Next: func(line []byte) ([]byte, bool) {
		var out agents.Output
		d.Line(task.Stdout, line, &out)
		if d.phase >= prompting {
			return nil, true
		}
		return bytes.Join(out.Input, nil), false
	}})
	if err != nil {
		return task.Catalog{}, err
	}
	// The answer is read from the reply, where secrets are masked.
	said := bytes.TrimSpace(reply.Stdout)
	var last message
	var opened session
	switch {
	case json.Unmarshal(said[bytes.LastIndexByte(said, '\n')+1:], &last) != nil:
	case last.Error != nil:
		return task.Catalog{}, fmt.Errorf("it said: %s", task.OneLine(describe(last.Error), 200))
	case d.phase == prompting && json.Unmarshal(last.Result, &opened) == nil:
		return opened.catalog(), nil
	}
	return task.Catalog{}, agents.Complaint(reply)
}

func (s session) catalog() (catalog task.Catalog) {
	add := func(choices []sdk.SessionConfigSelectOption) {
		for _, choice := range choices {
			catalog.Models = append(catalog.Models, task.Model{ID: string(choice.Value), Label: choice.Name})
		}
	}
	if option := s.modelOption(); option != nil {
		catalog.Current = string(option.CurrentValue)
		if flat := option.Options.Ungrouped; flat != nil {
			add(*flat)
		} else if groups := option.Options.Grouped; groups != nil {
			for _, group := range *groups {
				add(group.Options)
			}
		}
	} else if s.models != nil {
		catalog.Current = s.models.Current
		for _, model := range s.models.Available {
			catalog.Models = append(catalog.Models, task.Model{ID: model.ID, Label: model.Name})
		}
	}
	return catalog
}
