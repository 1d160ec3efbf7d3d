package connections

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"log/slog"

	"drover/convoy/api"
	"drover/convoy/claim"
	"drover/convoy/connection"
	"drover/convoy/task"
)

// connections is the engine's state about MCP connections.
type connections struct {
	// changing lets one command at a time change them. It is held while the
	// keychain is asked, so nothing else may wait for it.
	changing claim.One

	mu    sync.Mutex
	pools map[*connection.Pool]bool
}

// Connections returns every MCP connection, by name. It does not ask the keychain.
func (s *Service) Connections(context.Context) ([]task.Connection, error) {
	all, err := s.Store.Connections()
	return append([]task.Connection{}, all...), err
}

func IndexOfConnection(all []task.Connection, name string) int {
	return slices.IndexFunc(all, func(c task.Connection) bool { return strings.EqualFold(c.Name, strings.TrimSpace(name)) })
}

// findConnection returns all connections, and the place of one.
func (s *Service) findConnection(name string) (all []task.Connection, at int, err error) {
	all, err = s.Store.Connections()
	at = IndexOfConnection(all, name)
	if err == nil && at < 0 {
		err = task.Refuse(task.CodeNotFound, "There is no connection %q; `drover mcp list` shows them.", task.OneLine(name, 60))
	}
	return all, at, err
}

// Connection returns one connection, named in any letter case.
func (s *Service) Connection(_ context.Context, name string) (task.Connection, error) {
	all, at, err := s.findConnection(name)
	if err != nil {
		return task.Connection{}, err
	}
	return all[at], nil
}

// AddConnections adds every server of a configuration, or none.
func (s *Service) AddConnections(ctx context.Context, request api.NewConnections) (api.SavedConnections, error) {
	config, err := connection.Read(request.Config, request.Name)
	if err != nil {
		return api.SavedConnections{}, err
	}
	release, err := s.Pools.changing.Take(ctx)
	if err != nil {
		return api.SavedConnections{}, err
	}
	defer release()
	all, err := s.Store.Connections()
	if err != nil {
		return api.SavedConnections{}, err
	}
	var taken []string
	for _, d := range config.Servers {
		if at := IndexOfConnection(all, d.Name); at >= 0 {
			taken = append(taken, all[at].Name)
		}
	}
	if len(taken) > 0 && !request.Replace {
		return api.SavedConnections{}, &task.Refusal{
			Code: task.CodeInvalid, Confirm: task.OverruleReplace,
			Message: "There is already a connection called " + strings.Join(taken, ", and one called ") + "; choose another name, or replace it.",
		}
	}
	return s.saveConnections(ctx, all, config)
}

// EditConnection gives a connection another configuration, and perhaps another name.
func (s *Service) EditConnection(ctx context.Context, name string, edit api.ConnectionEdit) (api.SavedConnections, error) {
	release, err := s.Pools.changing.Take(ctx)
	if err != nil {
		return api.SavedConnections{}, err
	}
	defer release()
	all, at, err := s.findConnection(name)
	if err != nil {
		return api.SavedConnections{}, err
	}
	config, err := connection.Read(edit.Config, cmp.Or(strings.TrimSpace(edit.Name), all[at].Name))
	if err != nil {
		return api.SavedConnections{}, err
	}
	name = config.Servers[0].Name
	if other := IndexOfConnection(all, name); other >= 0 && other != at {
		return api.SavedConnections{}, task.Refuse(task.CodeInvalid, "There is already a connection called %s; choose another name.", all[other].Name)
	}
	all[at].Name = name
	return s.saveConnections(ctx, all, config)
}

// saveConnections writes new secrets under a new id before the record changes,
// so a failure at any step leaves the old connections whole.
func (s *Service) saveConnections(ctx context.Context, all []task.Connection, config connection.Config) (saved api.SavedConnections, err error) {
	var written, replaced []task.Connection
	defer func() {
		if err != nil {
			replaced = written
		}
		s.retireConnections(context.WithoutCancel(ctx), replaced)
	}()
	saved.Notes = config.Notes
	for _, d := range config.Servers {
		at := IndexOfConnection(all, d.Name)
		if at < 0 {
			at = len(all)
			all = append(all, task.Connection{Projects: []task.ProjectID{}})
		}
		if len(all) > connection.MaxServers {
			return saved, task.Refuse(task.CodeInvalid, "There can be at most %d connections; remove some first.", connection.MaxServers)
		}
		old := all[at]
		same, err := s.keepSecrets(ctx, d, old)
		if err != nil {
			return saved, err
		}
		d.ID = old.ID
		d.Projects = old.Projects
		d.Allowed = old.Allowed
		if !same {
			d.ID = strings.ToLower(rand.Text()[:10])
			d.Allowed = []string{}
			written = append(written, d.Connection)
			replaced = append(replaced, old)
			if err := s.lockSecrets(ctx, d); err != nil {
				return saved, err
			}
			if len(old.Allowed) > 0 {
				saved.Notes = append(saved.Notes, d.Name+" has changed, so each of its tools needs your leave again.")
			}
		}
		all[at] = d.Connection
		saved.Connections = append(saved.Connections, d.Connection)
	}
	return saved, s.putConnections(all)
}

func (s *Service) putConnections(all []task.Connection) error {
	defer s.Ledger.Feed.ProjectsChanged()
	return s.Store.PutConnections(all)
}

// retireConnections ends the servers, and deletes the secrets, of records that are no longer stored.
func (s *Service) retireConnections(ctx context.Context, gone []task.Connection) {
	for _, c := range gone {
		s.Pools.drop(c)
	}
	for _, c := range gone {
		if err := s.TaskEnv.Keychain().DeleteSecrets(ctx, c); err != nil {
			slog.Warn("the keychain may still hold unused values", "connection", c.Name, "error", err)
			return
		}
	}
}

// RemoveConnection forgets a connection, with its secrets and its grants, and ends its servers.
func (s *Service) RemoveConnection(ctx context.Context, name string, r api.ConnectionRemoval) (task.Connection, error) {
	release, err := s.Pools.changing.Take(ctx)
	if err != nil {
		return task.Connection{}, err
	}
	defer release()
	all, at, err := s.findConnection(name)
	if err != nil {
		return task.Connection{}, err
	}
	c := all[at]
	if !r.LeaveSecrets {
		if err := s.TaskEnv.Keychain().DeleteSecrets(ctx, c); err != nil {
			return c, &task.Refusal{Code: task.CodeKeychain, Message: forConnections(err).Error(), Confirm: task.OverruleLeaveSecrets}
		}
	}
	defer s.Pools.drop(c)
	return c, s.putConnections(slices.Delete(all, at, at+1))
}

func (s *Service) changeConnection(ctx context.Context, name string, change func(*task.Connection) error) (task.Connection, error) {
	release, err := s.Pools.changing.Take(ctx)
	if err != nil {
		return task.Connection{}, err
	}
	defer release()
	all, at, err := s.findConnection(name)
	if err != nil {
		return task.Connection{}, err
	}
	err = change(&all[at])
	if err != nil {
		return task.Connection{}, err
	}
	return all[at], s.putConnections(all)
}

func toggled[T cmp.Ordered](set []T, on bool, items ...T) []T {
	set = slices.DeleteFunc(set, func(item T) bool { return slices.Contains(items, item) })
	if on {
		set = append(set, items...)
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// SelectConnection lets a project's tasks find a connection's tools, or no longer.
func (s *Service) SelectConnection(ctx context.Context, name string, choice api.ConnectionChoice) (task.Connection, error) {
	return s.changeConnection(ctx, name, func(c *task.Connection) error {
		_, err := s.Store.Project(choice.Project)
		c.Projects = toggled(c.Projects, choice.Selected, choice.Project)
		return err
	})
}

// GrantTools lets tools be called without asking, or no longer.
func (s *Service) GrantTools(ctx context.Context, name string, g api.ToolGrant) (task.Connection, error) {
	return s.changeConnection(ctx, name, func(c *task.Connection) error {
		if g.Allowed && g.ID != c.ID {
			return task.Refuse(task.CodeChanged, "%s has changed since its tools were listed; test it, and choose again.", c.Name)
		}
		if at := slices.IndexFunc(g.Tools, func(tool string) bool { return !connection.IsToolName(tool) }); at >= 0 {
			return task.Refuse(task.CodeInvalid, "%q is not a tool's name; `drover mcp test` lists them.", task.OneLine(g.Tools[at], 60))
		}
		c.Allowed = toggled(c.Allowed, g.Allowed, g.Tools...)
		return nil
	})
}

// TestConnection starts a server, lists its tools and ends it. It calls none.
func (s *Service) TestConnection(ctx context.Context, name string) (api.ConnectionTest, error) {
	c, err := s.Connection(ctx, name)
	if err != nil {
		return api.ConnectionTest{}, err
	}
	workspace, err := os.MkdirTemp("", "drover-mcp")
	if err != nil {
		return api.ConnectionTest{}, fmt.Errorf("cannot make a folder for the test: %w", err)
	}
	defer os.RemoveAll(workspace)
	base, err := s.TaskEnv.EnvironmentOf(ctx)
	if err != nil {
		return api.ConnectionTest{}, err
	}
	pool, end := s.OpenPool(workspace, s.Checker.EnvFrom(base.Env, ""))
	defer end()
	tools, err := pool.Tools(ctx, c)
	return api.ConnectionTest{Connection: c, Tools: tools}, err
}
