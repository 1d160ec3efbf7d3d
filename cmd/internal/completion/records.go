package completion

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/agents/registry"
	"drover/cmd/internal/cli"
	"drover/convoy"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

const (
	// engineTimeout is how long the Tab key waits for an engine that does not answer.
	engineTimeout = 3 * time.Second
	// mostCompleted bounds the tasks and convoys that are read, newest first.
	mostCompleted = 200
)

// records is where completions come from: the engine if one runs, or else its
// store. With neither, only what is built in can be offered.
type records struct {
	engine *api.Client
	store  *store.Store
}

// suggestion is a word for the shell, and what it stands for.
type suggestion struct{ word, meaning string }

type lister func(context.Context, records) []suggestion

// fromRecords never starts an engine, and reports no error: a prompt is no place for one.
func fromRecords(list lister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), engineTimeout)
		defer cancel()
		for _, s := range readRecords(ctx, list) {
			// Bash expands what it is offered, so a name that could be shell text is left out.
			safe := task.OneLine(s.word, 200) == s.word && !strings.ContainsAny(s.word, "$`\\\"'!;&|<>(){}*?[~")
			if safe && strings.HasPrefix(s.word, typed) && !slices.Contains(args, s.word) {
				choices = append(choices, cobra.CompletionWithDesc(s.word, task.OneLine(cli.Plain(s.meaning), 70)))
			}
		}
		return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func readRecords(ctx context.Context, list lister) (found []suggestion) {
	home, err := api.DefaultHome()
	if err != nil || cli.InsideAttempt() {
		return list(ctx, records{})
	}
	client, err := api.Attach(ctx, home)
	if err == nil {
		defer client.Close()
		return list(ctx, records{engine: client})
	}
	if errors.Is(err, api.ErrNoEngine) {
		err = store.Peek(home.Private(), func(s *store.Store) error {
			found = list(ctx, records{store: s})
			return nil
		})
	}
	if err != nil {
		return list(ctx, records{})
	}
	return found
}

// listed lists a kind of record that the engine and the store give alike.
func listed[T any](ask func(*api.Client, context.Context) ([]T, error), read func(*store.Store) ([]T, error), describe func(T) suggestion) lister {
	return func(ctx context.Context, from records) (found []suggestion) {
		var all []T
		switch {
		case from.engine != nil:
			all, _ = ask(from.engine, ctx)
		case from.store != nil:
			all, _ = read(from.store)
		}
		for _, each := range all {
			found = append(found, describe(each))
		}
		return found
	}
}

var (
	projectNames = listed((*api.Client).Projects, (*store.Store).Projects,
		func(p task.Project) suggestion { return suggestion{p.Name, p.Path} })
	groupNames = listed((*api.Client).ProjectGroups, (*store.Store).ProjectGroups,
		func(g task.ProjectGroup) suggestion { return suggestion{word: g.Name} })
	connectionNames = listed((*api.Client).Connections, (*store.Store).Connections,
		func(c task.Connection) suggestion { return suggestion{word: c.Name} })
	accountNames = listed((*api.Client).Accounts,
		func(s *store.Store) ([]task.Account, error) {
			settings, err := s.Settings()
			return settings.Accounts, err
		},
		func(a task.Account) suggestion { return suggestion{a.Name, string(a.Agent)} })
	templateNames = listed((*api.Client).Templates,
		func(s *store.Store) ([]task.Template, error) {
			builtIn, _ := convoy.BuiltInTemplates()
			own, err := s.Templates()
			return append(builtIn, own...), err
		},
		func(t task.Template) suggestion { return suggestion{t.Name, t.Prompt} })
)

func tasksIn(states []task.State) lister {
	return func(ctx context.Context, from records) (found []suggestion) {
		add := func(id task.ID, state task.State, title string) {
			found = append(found, suggestion{string(id), state.Label() + ": " + title})
		}
		switch {
		case from.engine != nil:
			page, _ := from.engine.Tasks(ctx, api.TaskQuery{States: states, Limit: mostCompleted})
			for _, t := range page.Tasks {
				add(t.ID, t.State, t.Title)
			}
		case from.store != nil:
			page, _, _ := from.store.Tasks(store.Query{States: states, Limit: mostCompleted})
			for _, t := range page {
				add(t.ID, t.State, t.Title)
			}
		}
		return found
	}
}

func agentNames(ctx context.Context, from records) (found []suggestion) {
	for _, adapter := range registry.All() {
		found = append(found, suggestion{string(adapter.Info().ID), adapter.Info().Name})
	}
	switch {
	case from.engine != nil:
		all, _ := from.engine.Agents(ctx)
		for _, agent := range all {
			if agent.Custom != nil {
				found = append(found, suggestion{string(agent.ID), agent.Name})
			}
		}
	case from.store != nil:
		settings, _ := from.store.Settings()
		for _, agent := range settings.Custom {
			found = append(found, suggestion{string(agent.ID), agent.Name})
		}
	}
	return found
}

func convoyNames(ctx context.Context, from records) (found []suggestion) {
	switch {
	case from.engine != nil:
		all, _ := from.engine.Convoys(ctx, mostCompleted)
		for _, c := range all {
			found = append(found, suggestion{string(c.ID), c.Title})
		}
	case from.store != nil:
		all, _ := from.store.Convoys()
		for _, c := range all {
			found = append(found, suggestion{string(c.ID), c.Title})
		}
	}
	return found
}

func batchNames(ctx context.Context, from records) (found []suggestion) {
	switch {
	case from.engine != nil:
		all, _ := from.engine.Batches(ctx)
		for _, b := range all {
			found = append(found, suggestion{string(b.ID), b.Title})
		}
	case from.store != nil:
		all, _ := from.store.Batches()
		for _, b := range all {
			found = append(found, suggestion{string(b.ID), b.Title})
		}
	}
	return found
}

// scheduleNames offers ids, because a schedule's name is often a sentence.
func scheduleNames(ctx context.Context, from records) (found []suggestion) {
	switch {
	case from.engine != nil:
		all, _ := from.engine.Schedules(ctx)
		for _, s := range all {
			found = append(found, suggestion{s.ID, s.Name})
		}
	case from.store != nil:
		all, _ := from.store.Schedules()
		for _, s := range all {
			found = append(found, suggestion{s.ID, s.Name})
		}
	}
	return found
}
