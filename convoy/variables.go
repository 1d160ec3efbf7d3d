package convoy

import (
	"context"
	"errors"
	"slices"
	"strings"

	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/task"
)

// ShareSession takes the display and the ssh agent of a window's session.
func (e *Engine) ShareSession(_ context.Context, s api.DesktopSession) {
	e.environs.ShareSession(s.Variables)
	e.checker.Hint(s.Path)
}

// Variables lists a project's variables. Here and below, the project "" has those that all projects share.
func (e *Engine) Variables(_ context.Context, id task.ProjectID) ([]task.Variable, error) {
	return e.changeVariables(id, nil)
}

// SetVariable adds or replaces a project's variable.
func (e *Engine) SetVariable(ctx context.Context, id task.ProjectID, v task.Variable) ([]task.Variable, error) {
	return e.changeVariables(id, func() error { return e.environs.Set(ctx, id, v) })
}

// UnsetVariable removes a project's variable.
func (e *Engine) UnsetVariable(ctx context.Context, id task.ProjectID, name string) ([]task.Variable, error) {
	return e.changeVariables(id, func() error { return e.environs.Unset(ctx, id, name) })
}

// changeVariables applies change, unless it is nil, and returns the variables.
func (e *Engine) changeVariables(id task.ProjectID, change func() error) (_ []task.Variable, err error) {
	if id != "" {
		_, err = e.store.Project(id)
	}
	if err != nil {
		return nil, err
	}
	if change != nil {
		err = change()
		if err != nil {
			return nil, err
		}
	}
	return e.environs.Variables(id)
}

// ImportShell adds the login shell's folders that programs lack to the settings, and
// its proxy, certificate and cloud variables to those that all projects share.
func (e *Engine) ImportShell(ctx context.Context) (api.ShellImport, error) {
	neutral := e.checker.Env("")
	login, err := availability.LoginShell(ctx, neutral, e.self)
	if err != nil {
		return api.ShellImport{}, err
	}
	known := availability.PathFolders(neutral)
	imported := api.ShellImport{Variables: []string{}}
	imported.Folders = slices.DeleteFunc(availability.PathFolders(login), func(folder string) bool { return slices.Contains(known, folder) })
	for _, pair := range environ.Importable(login) {
		name, value, _ := strings.Cut(pair, "=")
		if imported.LeftOut != nil && environ.LooksSecret(name, value) {
			// Each question to a silent keychain takes 15 seconds.
			imported.LeftOut = append(imported.LeftOut, name)
			continue
		}
		err := e.environs.Set(ctx, "", task.Variable{Name: name, Value: value})
		switch _, refused := errors.AsType[*task.Refusal](err); {
		case refused:
			imported.LeftOut = append(imported.LeftOut, name)
			imported.Problem = err.Error()
		case err != nil:
			return imported, err
		default:
			imported.Variables = append(imported.Variables, name)
		}
	}
	return imported, e.ChangeSettings(ctx, func(s *api.Settings) error {
		s.ExtraPath = append(s.ExtraPath, imported.Folders...)
		return nil
	})
}

// ImportShellPath is [Engine.ImportShell] for a client that wants only the folders back.
func (e *Engine) ImportShellPath(ctx context.Context) ([]string, error) {
	imported, err := e.ImportShell(ctx)
	return imported.Folders, err
}
