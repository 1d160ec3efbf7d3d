package environ

import (
	"context"
	"errors"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/convoy/lazy"
	"drover/convoy/task"
	"drover/store"
)

// maxValue is well below what a system lets one variable hold.
const maxValue = 32_000

var variableName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]{0,199}$`)

// secretKey names a secret that has been read from the keychain.
type secretKey struct {
	project task.ProjectID
	name    string
}

// Variables lists a project's variables by name, without the values of secrets.
// Here and below, the project "" has those that all projects share.
func (s *Service) Variables(project task.ProjectID) ([]task.Variable, error) {
	variables, err := s.Store.Variables(project)
	return append([]task.Variable{}, variables...), err
}

func checkVariable(v task.Variable) error {
	switch {
	case !variableName().MatchString(v.Name):
		// The name is not repeated: it may be a key that was pasted in the wrong place.
		return task.Refuse(task.CodeInvalid, "A variable's name has only letters, digits and _, and starts with no digit, as in DATABASE_URL.")
	case len(Inherited(proc.Env{v.Name + "="})) == 0 || v.Name == "DROVER_HOME":
		return task.Refuse(task.CodeInvalid, "Drover sets or removes %s by itself, so it cannot be a project's variable.", v.Name)
	case strings.EqualFold(v.Name, "PATH"):
		return task.Refuse(task.CodeInvalid, "PATH cannot be replaced; add a folder under Where Drover looks, or with `drover agents folders --add`.")
	case len(v.Value) > maxValue || strings.ContainsRune(v.Value, 0):
		return task.Refuse(task.CodeInvalid, "The value of %s must be text of at most %s; put it in a file, and give that file's path.", v.Name, task.Bytes(maxValue))
	case v.Secret && v.Value == "":
		return task.Refuse(task.CodeInvalid, "The secret %s is empty; give its value.", v.Name)
	}
	return nil
}

// Set adds or replaces a variable. One that looks like a secret is kept as one.
func (s *Service) Set(ctx context.Context, project task.ProjectID, v task.Variable) error {
	v.Name = strings.TrimSpace(v.Name)
	v.Secret = v.Secret || LooksSecret(v.Name, v.Value)
	if err := checkVariable(v); err != nil {
		return err
	}
	release, err := s.editing.Take(ctx)
	if err != nil {
		return err
	}
	defer release()
	variables, err := s.Store.Variables(project)
	if err != nil {
		return err
	}
	named := func(other task.Variable) bool { return other.Name == v.Name }
	at := slices.IndexFunc(variables, named)
	switch {
	case v.Secret:
		err = s.Keychain.SetVariable(ctx, project, v.Name, v.Value)
		v.Value = ""
	case at >= 0 && variables[at].Secret:
		err = s.Keychain.DeleteVariable(ctx, project, v.Name)
	}
	if err != nil {
		return err
	}
	variables = append(slices.DeleteFunc(variables, named), v)
	slices.SortFunc(variables, func(a, b task.Variable) int { return strings.Compare(a.Name, b.Name) })
	return s.putVariables(project, variables, v.Name)
}

// Unset removes a variable, from the keychain too.
func (s *Service) Unset(ctx context.Context, project task.ProjectID, name string) error {
	release, err := s.editing.Take(ctx)
	if err != nil {
		return err
	}
	defer release()
	variables, err := s.Store.Variables(project)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(variables, func(v task.Variable) bool { return v.Name == name })
	if at < 0 {
		return task.Refuse(task.CodeNotFound, "There is no variable %q; `drover env list` names them.", task.OneLine(name, 60))
	}
	if variables[at].Secret {
		if err := s.Keychain.DeleteVariable(ctx, project, name); err != nil {
			return err
		}
	}
	return s.putVariables(project, slices.Delete(variables, at, at+1), name)
}

// UnsetAll removes every variable of a project.
func (s *Service) UnsetAll(ctx context.Context, project task.ProjectID) error {
	variables, err := s.Store.Variables(project)
	for i := 0; err == nil && i < len(variables); i++ {
		err = s.Unset(ctx, project, variables[i].Name)
	}
	return err
}

func (s *Service) putVariables(project task.ProjectID, variables []task.Variable, changed string) error {
	err := s.Store.PutVariables(project, variables)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.secrets, secretKey{project, changed})
	// An .envrc can read any variable.
	clear(s.exports)
	return err
}

// knownVariables returns a project's variables as pairs, and names the secrets that have not been read.
func (s *Service) knownVariables(project task.ProjectID) (pairs proc.Env, unread []string, err error) {
	variables, err := s.Store.Variables(project)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range variables {
		switch secret, read := s.secrets[secretKey{project, v.Name}]; {
		case !v.Secret:
			pairs = append(pairs, v.Name+"="+v.Value)
		case read:
			pairs = append(pairs, v.Name+"="+secret)
		default:
			unread = append(unread, v.Name)
		}
	}
	return pairs, unread, err
}

// readVariables returns a project's variables with their secrets.
func (s *Service) readVariables(ctx context.Context, project task.ProjectID) (Environment, error) {
	release, err := s.editing.Take(ctx)
	if err != nil {
		return Environment{}, err
	}
	defer release()
	pairs, unread, err := s.knownVariables(project)
	if err != nil {
		return Environment{}, err
	}
	for i, name := range unread {
		value, err := s.Keychain.Variable(ctx, project, name)
		if errors.Is(err, store.ErrNoKey) {
			err = errors.New("The keychain no longer has it; set it again, or remove it.")
		}
		if err != nil {
			return Environment{Env: pairs, Missing: unread[i:]}, task.Refuse(task.CodeKeychain, "The secret variable %s cannot be read. %v", name, err)
		}
		pairs = append(pairs, name+"="+value)
		s.mu.Lock()
		s.secrets[secretKey{project, name}] = value
		s.mu.Unlock()
	}
	return Environment{Env: pairs}, nil
}
