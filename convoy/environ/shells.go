package environ

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/convoy/task"
)

// maxOffers is how many callers' environments are remembered.
const maxOffers = 8

// shell is a shell's environment, as far as this engine has it. Service.mu guards it.
type shell struct {
	salt    string
	env     proc.Env
	missing []task.WithheldVariable
	// reloaded says that an earlier engine took it, perhaps in an earlier login.
	reloaded bool
	// asked says that Peek has begun to restore it, and tried that a restoring has ended.
	asked, tried bool
}

func checksum(salt, name, value string) uint16 {
	sum := sha256.Sum256([]byte(salt + "\x00" + name + "\x00" + value))
	return binary.BigEndian.Uint16(sum[:])
}

// Take saves a shell's environment for a new task. Tasks from one shell share it.
func (s *Service) Take(env proc.Env) (task.EnvironmentID, error) {
	env = slices.Sorted(slices.Values(env))
	if id := s.find(env); id != "" {
		return id, nil
	}
	id := task.EnvironmentID(rand.Text())
	saved := task.SavedEnvironment{Salt: rand.Text()}
	var withheld proc.Env
	for _, pair := range env {
		switch name, value, _ := strings.Cut(pair, "="); {
		case transient().MatchString(name):
		case mayBeWritten(name, value):
			saved.Plain = append(saved.Plain, pair)
		default:
			withheld = append(withheld, pair)
			saved.Withheld = append(saved.Withheld, task.WithheldVariable{Name: name, Checksum: checksum(saved.Salt, name, value)})
		}
	}
	if err := s.Store.PutSavedEnvironment(id, saved); err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shells[id] = &shell{salt: saved.Salt, env: env}
	if withheld != nil && mayHaveKeychain() {
		// No task waits for a locked keychain. If this fails, the task says later what it lacks.
		s.goLocked(func() { _ = s.encrypt(s.life, id, withheld) })
	}
	return id, nil
}

func (s *Service) find(sorted proc.Env) task.EnvironmentID {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, sh := range s.shells {
		if !sh.reloaded && slices.Equal(sh.env, sorted) {
			return id
		}
	}
	return ""
}

// Offer lets tasks take the values that they lack from a caller who has the very same ones.
func (s *Service) Offer(env proc.Env) {
	s.mu.Lock()
	s.offers = slices.DeleteFunc(s.offers, func(earlier proc.Env) bool { return slices.Equal(earlier, env) })
	s.offers = slices.Insert(s.offers[:min(len(s.offers), maxOffers-1)], 0, env)
	changed := false
	for _, sh := range s.shells {
		changed = sh.fill(env) || changed
	}
	s.mu.Unlock()
	if changed {
		s.OnRestored()
	}
}

// fill takes the missing values that from has, and reports whether there were any.
func (sh *shell) fill(from proc.Env) bool {
	before := len(sh.missing)
	sh.missing = slices.DeleteFunc(sh.missing, func(v task.WithheldVariable) bool {
		value := from.Get(v.Name)
		same := value != "" && checksum(sh.salt, v.Name, value) == v.Checksum
		if same {
			sh.env = sh.env.With(v.Name + "=" + value)
		}
		return same
	})
	return len(sh.missing) < before
}

// load returns a shell's environment, from the store if this engine has not seen it.
func (s *Service) load(id task.EnvironmentID) (*shell, error) {
	s.mu.Lock()
	sh := s.shells[id]
	s.mu.Unlock()
	if sh != nil {
		return sh, nil
	}
	saved, err := s.Store.SavedEnvironment(id)
	if err != nil {
		return nil, err
	}
	if saved.Salt == "" {
		return nil, task.Refuse(task.CodeEnvironment, "The task's environment is not in the database; give it another with `drover env use`.")
	}
	sh = &shell{salt: saved.Salt, env: saved.Plain, missing: saved.Withheld, reloaded: true}
	if _, err := os.Stat(sh.env.Get("SSH_AUTH_SOCK")); err != nil && sh.env.Get("SSH_AUTH_SOCK") != "" {
		// That agent ended with its login, and the user's present one takes its place.
		sh.env = sh.env.Without("SSH_AUTH_SOCK").With(pairsOf(s.sessionNow(), "SSH_AUTH_SOCK")...)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shells[id] == nil {
		s.shells[id] = sh
		for _, offer := range s.offers {
			sh.fill(offer)
		}
	}
	return s.shells[id], nil
}

func pairsOf(env proc.Env, name string) proc.Env {
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return !strings.HasPrefix(pair, name+"=") })
}

func (s *Service) snapshot(sh *shell) Environment {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := Environment{Env: sh.env}
	if sh.reloaded {
		now.Env = InTerminal(sh.env, s.session)
	}
	for _, v := range sh.missing {
		now.Missing = append(now.Missing, v.Name)
	}
	return now
}

// restore looks for the values that a task lacks: in the keychain, and then in its
// project's environment, since direnv may have given them to the shell.
func (s *Service) restore(ctx context.Context, t task.Task) (Environment, error) {
	sh, err := s.load(t.Environment)
	if err != nil {
		return Environment{Env: s.sessionNow()}, err
	}
	if now := s.snapshot(sh); now.Missing == nil {
		return now, nil
	}
	defer s.OnRestored()
	decrypted, keychainErr := s.decrypt(ctx, t.Environment)
	var projects Environment
	if decrypted == nil {
		projects, _ = s.ofProjects(ctx, t.Workspaces) // What there is of it may do.
	}
	s.mu.Lock()
	sh.fill(decrypted)
	sh.fill(projects.Env)
	sh.tried = true
	s.mu.Unlock()

	now := s.snapshot(sh)
	if now.Missing == nil {
		return now, nil
	}
	why := "Drover writes no secret to a file, and the keychain has no copy."
	if keychainErr != nil {
		why = keychainErr.Error()
	}
	return now, task.Refuse(task.CodeEnvironment, "Task %[1]s lacks %[2]s from the shell that started it, since the engine has restarted. %[3]s "+
		"Try again from a shell that has the same values, or go on without them: `drover env use %[1]s --without-missing`.",
		t.ID, task.NameSome(now.Missing), why)
}

// Peek names what a task's environment lacks, without waiting. While restoring is
// true that is not final, and OnRestored will be called.
func (s *Service) Peek(t task.Task) (missing []string, restoring bool) {
	if !t.Environment.FromShell() {
		return nil, false
	}
	sh, err := s.load(t.Environment)
	if err != nil {
		// The turn starts, and fails with this error.
		return nil, false
	}
	missing = s.snapshot(sh).Missing
	s.mu.Lock()
	defer s.mu.Unlock()
	if missing != nil && !sh.asked {
		sh.asked = true
		s.goLocked(func() {
			_, _ = s.restore(s.life, t) // The next Peek tells the outcome.
		})
	}
	return missing, missing != nil && !sh.tried
}
