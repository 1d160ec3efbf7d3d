package roster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/internal/folders"
	"drover/convoy/task"
)

// subject is an agent and one of its accounts, whose name is empty for the CLI's own sign-in.
type subject struct {
	Adapter agents.Adapter
	Account task.Account
}

func (s *Service) Subject(id task.AgentID, name string) (subject, error) {
	adapter, err := s.Adapter(id)
	if err != nil || name == "" {
		return subject{Adapter: adapter}, err
	}
	named, err := s.account(adapter, name)
	return subject{adapter, named.Account}, err
}

// inquire asks a CLI about itself, or remembers what it said. The gist completes "The CLI did not".
func (s *Service) inquire(ctx context.Context, about subject, t topic, refresh bool, gist string, read func(agents.CLI) (findings, error)) (findings, error) {
	info := about.Adapter.Info()
	agent, err := s.ResolveAgent(ctx, info.ID)
	if err != nil {
		return findings{}, err
	}
	base, err := s.TaskEnv.EnvironmentOf(ctx)
	if err != nil {
		return findings{}, err
	}
	q := question{t, info.ID, about.Account.Name, environ.SignInDigest(base.Env)}
	from := source{agent.Path, agent.Version, about.Account.KeySaved}
	return s.inquiries.get(ctx, q, from, refresh, func(ctx context.Context) (findings, error) {
		dir := folders.NeutralFolder(s.Home)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return findings{}, err
		}
		env, visit, err := s.AccountEnv(ctx, agent, base.Env, q.account, dir)
		if err != nil {
			return findings{}, err
		}
		defer visit.Leave()
		spec := proc.Spec{Path: agent.Path, Dir: dir, Env: env}
		found, err := read(agents.CLI{Version: agent.Version, Ask: agents.Asker(ctx, about.Adapter, spec, info.Secrets(env, visit != nil))})
		if _, refused := errors.AsType[*task.Refusal](err); err != nil && !refused {
			err = fmt.Errorf("%s did not %s: %s.", info.Name, gist, strings.TrimRight(task.OneLine(err.Error(), 500), "."))
		}
		return found, err
	})
}

// Models returns what an agent offers.
func (s *Service) Models(ctx context.Context, id task.AgentID, i api.Inquiry) (api.Models, error) {
	subject, err := s.Subject(id, i.Account)
	if err != nil {
		return api.Models{}, err
	}
	var found findings
	if lister, ok := subject.Adapter.(agents.ModelLister); ok {
		found, err = s.inquire(ctx, subject, topicModels, i.Refresh, "list its models", func(cli agents.CLI) (findings, error) {
			catalog, err := lister.Models(cli)
			return findings{catalog: catalog}, err
		})
	}
	models := api.Models{Catalog: found.catalog, Seen: found.at}
	if len(models.Models) == 0 {
		models.Models = []task.Model{}
		models.Note = subject.Adapter.Info().Name + " lists no models; give an id as it spells it."
	}
	return models, err
}

// Quota returns the newest that is known of a plan's allowances.
func (s *Service) Quota(ctx context.Context, id task.AgentID, i api.Inquiry) (api.Quota, error) {
	subject, err := s.Subject(id, i.Account)
	if err != nil {
		return api.Quota{}, err
	}
	info := subject.Adapter.Info()
	var asked findings
	var failure error
	if reader, ok := subject.Adapter.(agents.QuotaReader); ok && subject.Account.Name == "" {
		asked, failure = s.inquire(ctx, subject, topicQuota, i.Refresh, "report its quota", func(cli agents.CLI) (findings, error) {
			limits, err := reader.Quota(cli)
			return findings{limits: limits}, err
		})
	}
	turn, err := s.Store.Limits(info.ID, subject.Account.Name)
	switch {
	case err != nil:
		return api.Quota{}, err
	case failure == nil && len(asked.limits) > 0 && !turn.Seen.After(asked.at):
		return api.Quota{Limits: asked.limits, Seen: asked.at, Source: api.QuotaAsked}, nil
	case len(turn.Limits) > 0 && turn.Seen.After(subject.Account.KeySaved):
		quota := api.Quota{Limits: turn.Limits, Seen: turn.Seen, Source: api.QuotaTurn}
		if failure != nil {
			quota.Note = failure.Error()
		}
		return quota, nil
	case subject.Account.Name != "":
		return api.Quota{Limits: []task.Limit{}, Note: "An API key has no plan quota; its provider bills it by use."}, nil
	}
	return api.Quota{Limits: []task.Limit{}, Note: info.Name + " has reported no limits."}, failure
}

// Spends returns what each attempt that has ended since a time used.
func (s *Service) Spends(_ context.Context, since time.Time) ([]task.Spend, error) {
	return s.Store.Spends(since)
}
