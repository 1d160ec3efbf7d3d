package projects

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/internal/ledger"
	"drover/convoy/mentioned"
	"drover/convoy/task"
	"drover/worktree"
)

var envFiles = []string{".env*", "!.env*/"}

// agentFiles are the instructions and settings that the CLIs read from a project. One that Git ignores is personal.
var agentFiles = []string{
	"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "AGENTS.local.md", "GEMINI.md", ".mcp.json", "opencode.json", "opencode.jsonc",
	"**/.claude/settings.local.json", ".claude/settings.local.json", ".claude/settings.json", ".claude/CLAUDE.md",
	".claude/rules/*.md", ".claude/commands/*.md", ".claude/agents/*.md",
	".codex/config.toml", ".gemini/settings.json", ".gemini/.env", ".opencode/opencode.json", ".opencode/opencode.jsonc",
	".pi/settings.json", ".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md", ".agents/rules/*.md",
	".github/copilot-instructions.md", ".github/copilot/settings.local.json",
}

// installed are folders that a set-up fills, so a worktree need not lack what is in them.
var installed = []string{"node_modules", ".venv", "venv", "vendor"}

// namedAbsent is how many absent files are reported.
const namedAbsent = 20

// offered returns the ignored .env files and agent settings that are not copied, and that the user has not turned down.
func (r Settings) offered(ctx context.Context, repo *worktree.Repo) ([]string, error) {
	wanted := agentFiles
	if !r.choices.OfferAnswered {
		wanted = slices.Concat(envFiles, agentFiles)
	}
	files, err := repo.IgnoredFiles(ctx, wanted)
	files = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(r.choices.Offered, file) })
	if err != nil || len(files) == 0 {
		return nil, err
	}
	copies, err := r.copies(ctx, repo)
	files = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(copies, file) })
	return files[:min(len(files), namedCopies)], err
}

func (r Settings) copies(ctx context.Context, repo *worktree.Repo) ([]string, error) {
	patterns, _, err := r.Patterns(ctx, repo)
	if err != nil {
		return nil, err
	}
	return repo.IgnoredFiles(ctx, patterns)
}

// LeftBehind returns what the user's checkout has, and the worktree of a request would lack.
func (s *Service) LeftBehind(ctx context.Context, request api.NewTask) (left api.LeftBehind, err error) {
	var before task.Task
	if request.After != "" {
		if before, err = s.Store.FindTask(request.After); err != nil {
			return left, err
		}
		request.After = before.ID
		if request.Repo == "" {
			request.Repo = before.Workspaces[0].Repo
			for _, w := range before.Workspaces[1:] {
				request.Linked = append(request.Linked, w.Repo)
			}
		}
	}
	for _, path := range slices.Concat([]string{request.Repo}, request.Linked) {
		request.Repo = path
		if err := s.addLeftBehind(ctx, request, before, &left); err != nil {
			return left, err
		}
	}
	left.Named = left.Named[:min(len(left.Named), namedAbsent)]
	return left, nil
}

func (s *Service) addLeftBehind(ctx context.Context, request api.NewTask, before task.Task, left *api.LeftBehind) error {
	repo, err := s.Ledger.OpenRepo(ctx, request.Repo)
	if err != nil {
		return err
	}
	project, err := s.ProjectOf(ctx, repo)
	if err != nil {
		return err
	}
	base, r, err := s.StartingPoint(ctx, repo, project.ID, request.Base)
	if err != nil {
		return err
	}
	folder, err := s.StartFolder(ctx, repo, project.ID, base, request)
	if err != nil {
		return err
	}
	if r, err = r.InFolder(ctx, repo, folder); err != nil {
		return err
	}
	if asked := repo.FromTop(request.Repo); request.Folder == "" && asked != "" && asked != folder {
		left.Notes = append(left.Notes, "The folder "+asked+" is not committed in "+base.Name+", so the agent cannot start there.")
	}
	left.Notes = append(left.Notes, r.Source.UnusedInFolders(ctx, repo, folder)...)
	if request.Linked == nil {
		if left.Offered, err = r.offered(ctx, repo); err != nil {
			return err
		}
	}

	words := mentioned.Paths(request.Prompt)
	for i, word := range words {
		if rest, found := strings.CutPrefix(word, "~/"); found {
			words[i] = filepath.Join(s.Env.Home(), rest)
		}
	}
	absent, err := repo.AbsentFrom(ctx, base.Commit, folder, words)
	if err != nil || len(absent) == 0 {
		return err
	}
	copies, err := r.copies(ctx, repo)
	earlier := ledger.WorkspaceIn(before, project.ID)
	for _, file := range absent {
		full := filepath.Join(repo.Path(), file.Path)
		copied := slices.ContainsFunc(copies, func(name string) bool { return strings.HasPrefix(name+"/", file.Path+"/") })
		made := r.Setup != "" && slices.ContainsFunc(strings.Split(file.Path, "/"), func(name string) bool { return slices.Contains(installed, name) })
		if copied || made || isAttached(full, request.Attach) || file.Why != task.AbsentEdited && inWorktree(earlier, file.Path) {
			continue
		}
		if _, err := attach.Check([]string{full}); err == nil {
			file.Attach = full
		}
		left.Named = append(left.Named, file)
	}
	return err
}

func isAttached(file string, attached []string) bool {
	wanted, err := os.Stat(file)
	return err == nil && slices.ContainsFunc(attached, func(path string) bool {
		other, err := os.Stat(path)
		return err == nil && os.SameFile(wanted, other)
	})
}

// inWorktree reports whether a workspace, which may be nil, has a file.
func inWorktree(w *task.Workspace, file string) bool {
	if w == nil {
		return false
	}
	_, err := os.Lstat(filepath.Join(w.Worktree, file))
	return err == nil
}
