package convoys

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/fleet"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/tasks"
	"drover/convoy/projectfile"
	"drover/convoy/task"
)

const maxConvoyLimit = 64

// PlannedTask is one repository with one agent, after the preflight.
type PlannedTask struct {
	api.Planned
	Checked tasks.CheckedTask
}

func (r PlannedTask) executable() task.Executable {
	return task.Executable{Agent: r.Agent, Path: r.Executable, Version: r.Version}
}

func (r PlannedTask) skipped() task.Skipped {
	return task.Skipped{Repo: r.Repo, Agent: r.Agent, Account: r.Account, Problem: r.Problem}
}

// Preflight says what a convoy would do, and returns the request that does just that.
func (s *Service) Preflight(ctx context.Context, request api.NewConvoy) (api.Preflight, error) {
	planned, err := s.planTasks(ctx, request)
	if err != nil {
		return api.Preflight{}, err
	}
	p := api.Preflight{Tasks: make([]api.Planned, len(planned)), Race: isRace(planned), Frozen: request}
	frozen := &p.Frozen
	frozen.Repos = nil
	frozen.Groups = nil
	frozen.Folders = nil
	frozen.Executables = nil
	frozen.Skipped = nil
	fleet.Each(len(planned), func(i int) {
		p.Tasks[i] = planned[i].Planned
		if planned[i].Problem == "" {
			p.Tasks[i].Notes = append(stateOf(ctx, planned[i].Checked.Placement), s.absentNote(ctx, planned[i].Checked.Request)...)
		}
	})
	for _, r := range planned {
		if n := len(frozen.Repos); n == 0 || frozen.Repos[n-1].Path != r.Repo {
			frozen.Repos = append(frozen.Repos, api.ConvoyRepo{Path: r.Repo, Folder: r.Checked.Placement.Folder})
		}
		if r.Problem != "" {
			frozen.Skipped = append(frozen.Skipped, r.skipped())
			continue
		}
		// The base of a follower is not known until the task before it is done.
		if repo := &frozen.Repos[len(frozen.Repos)-1]; request.After == "" {
			repo.Base = r.Base.Name
			repo.Commit = r.Base.Commit
			if repo.Base == "HEAD" {
				repo.Base = repo.Commit
			}
		}
		if !slices.Contains(frozen.Executables, r.executable()) {
			frozen.Executables = append(frozen.Executables, r.executable())
		}
	}
	return p, ctx.Err()
}

func isRace(planned []PlannedTask) bool {
	return len(planned) > 1 && planned[0].Repo == planned[len(planned)-1].Repo
}

// hasRivals reports whether any project is given to more than one task.
func hasRivals(planned []PlannedTask) bool {
	seen := map[string]bool{}
	for _, p := range planned {
		if seen[p.Repo] {
			return true
		}
		seen[p.Repo] = true
	}
	return false
}

// stateOf says what may surprise the user about a repository.
func stateOf(ctx context.Context, p tasks.Placement) (notes []string) {
	if paths, err := p.Repo.Uncommitted(ctx); err != nil {
		notes = append(notes, err.Error())
	} else if len(paths) > 0 {
		notes = append(notes, "Uncommitted changes are not included: "+task.Names(paths, 3)+".")
	}
	if p.Folder != "" {
		notes = append(notes, "The agent starts in "+p.Folder+".")
	}
	if p.Base.Note != "" {
		notes = append(notes, p.Base.Note)
	}
	if p.Base.Target == "" {
		notes = append(notes, "The base is not a branch, so a merge must be told one.")
	}
	if len(p.Undecided) > 0 {
		notes = append(notes, fmt.Sprintf("%s has %s that you have yet to approve.", projectfile.Name, task.Count(len(p.Undecided), "command")))
	}
	return append(notes, p.Source.UnusedSettings(ctx, p.Repo)...)
}

// absentNote names the files of a request's prompt that only the checkout has.
func (s *Service) absentNote(ctx context.Context, request api.NewTask) []string {
	left, _ := s.Projects.LeftBehind(ctx, request) // The request has just passed its checks.
	if left.Named == nil {
		return nil
	}
	return []string{task.DescribeAbsent(left.Named)}
}

// planTasks checks every repository with every agent. It refuses only what is wrong with the request as a whole.
func (s *Service) planTasks(ctx context.Context, request api.NewConvoy) ([]PlannedTask, error) {
	agents, err := s.CheckConvoy(request)
	if err != nil {
		return nil, err
	}
	repos, err := s.convoyRepos(ctx, request)
	if err != nil {
		return nil, err
	}
	planned := make([]PlannedTask, len(repos)*len(agents))
	switch {
	case len(planned) == 0:
		return nil, task.Refuse(task.CodeInvalid, "A convoy needs at least one repository; name some, a group or a folder.")
	case len(planned) > task.MaxConvoy:
		return nil, task.Refuse(task.CodeInvalid, "That would be %d tasks, and a convoy has at most %d; split it.", len(planned), task.MaxConvoy)
	}
	fleet.Each(len(planned), func(i int) {
		r := &planned[i]
		repo := repos[i/len(agents)]
		r.Repo = repo.Path
		r.Options = agents[i%len(agents)]
		if at := slices.IndexFunc(request.Skipped, func(skipped task.Skipped) bool {
			return skipped.Repo == r.Repo && (r.Agent == "" || skipped.Agent == r.Agent && skipped.Account == r.Account)
		}); at >= 0 {
			r.Problem = cmp.Or(request.Skipped[at].Problem, "It was left out.")
		} else if err := s.CheckPlanned(ctx, r, request, repo); err != nil {
			r.Problem = err.Error()
			r.NoRepository = r.Checked.Placement.Repo == nil && !fleet.IsCheckout(repo.Path)
		}
	})
	for _, r := range planned {
		if r.Problem == "" && request.Executables != nil && !slices.Contains(request.Executables, r.executable()) {
			return nil, task.Refuse(task.CodeChanged, "The agent %s is now %s %s, which is not what the preflight showed; review the convoy again.", r.Agent, r.Executable, r.Version)
		}
	}
	return planned, ctx.Err()
}

// CheckConvoy returns the agents' options in their canonical spelling.
func (s *Service) CheckConvoy(request api.NewConvoy) (agents []task.Options, err error) {
	if err := task.CheckPrompt(request.Prompt); err != nil {
		return nil, err
	}
	if request.Limit < 0 || request.Limit > maxConvoyLimit {
		return nil, task.Refuse(task.CodeInvalid, "A convoy's limit is from 1 to %d tasks at once, or 0 for none of its own.", maxConvoyLimit)
	}
	if _, err := attach.Check(request.Attach); err != nil {
		return nil, err
	}
	if len(request.Agents) == 0 {
		return []task.Options{{}}, nil
	}
	for _, options := range request.Agents {
		if options.Agent != "" {
			if options, err = s.Roster.CheckOptions(options); err != nil {
				return nil, err
			}
		}
		agents = append(agents, options)
	}
	return agents, nil
}

// convoyRepos returns each repository once, by the path of its top.
func (s *Service) convoyRepos(ctx context.Context, request api.NewConvoy) (repos []api.ConvoyRepo, err error) {
	var paths []string
	for _, name := range request.Groups {
		group, err := s.Store.ProjectGroup(name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, group.Repos...)
	}
	for _, folder := range request.Folders {
		found, err := s.FindRepositories(ctx, folder)
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	named := slices.Clone(request.Repos)
	for _, path := range paths {
		named = append(named, api.ConvoyRepo{Path: path})
	}
	fleet.Each(len(named), func(i int) {
		if repo, err := s.Ledger.OpenRepo(ctx, named[i].Path); err == nil {
			named[i].Folder = repo.FromTop(filepath.Join(named[i].Path, named[i].Folder))
			named[i].Path = repo.Path()
		}
	})
	for _, repo := range named {
		if at := slices.IndexFunc(repos, func(r api.ConvoyRepo) bool { return r.Path == repo.Path }); at < 0 {
			repos = append(repos, repo)
		} else if repos[at].Folder != repo.Folder {
			// One task for two of its folders starts at the top.
			repos[at].Folder = ""
		}
	}
	return repos, nil
}

func (s *Service) CheckPlanned(ctx context.Context, r *PlannedTask, request api.NewConvoy, repo api.ConvoyRepo) (err error) {
	r.Checked, err = s.Tasks.CheckTask(ctx, api.NewTask{
		Options: r.Options, Repo: filepath.Join(repo.Path, repo.Folder), Folder: request.Folder, Base: cmp.Or(repo.Base, request.Base), Prompt: request.Prompt, Attach: request.Attach,
		Checks: request.Checks, CheckRetries: request.CheckRetries, Budget: request.Budget, After: request.After, AfterAlso: request.AfterAlso, AfterMerge: request.AfterMerge,
		Plan: request.Plan, Autopilot: request.Autopilot,
	})
	if err != nil {
		return err
	}
	asked := &r.Checked.Request
	p := &r.Checked.Placement
	if repo.Commit != "" && repo.Commit != p.Base.Commit {
		if err := p.PinBase(ctx, repo.Commit); err != nil {
			return err
		}
	}
	agent, err := s.Roster.ResolveAgent(ctx, asked.Agent)
	if err != nil {
		return err
	}
	asked.Prompt = fleet.Variables{Project: task.ProjectName(repo.Path), Base: p.Base.Name, Agent: asked.Agent}.Fill(asked.Prompt)
	r.Options = asked.Options
	r.Autopilot = *asked.Autopilot
	r.Executable = agent.Path
	r.Version = agent.Version
	r.Title = task.TitleOf(asked.Prompt)
	r.Checks = p.Own.Over(p.ProjectSettings).Checks
	r.Base = projects.DescribeBase(p.Base)
	return task.CheckPrompt(asked.Prompt)
}
