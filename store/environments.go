package store

import (
	"bytes"
	"context"

	"github.com/zalando/go-keyring"
	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

const (
	environmentPrefix = "environment/"
	encryptedPrefix   = "encrypted-environment/"
	variablesPrefix   = "variables/"
)

// SavedEnvironment returns a shell's environment. One that is not stored has no salt.
func (s *Store) SavedEnvironment(id task.EnvironmentID) (task.SavedEnvironment, error) {
	return view(s, func(tx *bolt.Tx) (task.SavedEnvironment, error) {
		return get[task.SavedEnvironment](tx.Bucket(metaBucket), []byte(environmentPrefix+id))
	})
}

// PutSavedEnvironment stores a shell's environment.
func (s *Store) PutSavedEnvironment(id task.EnvironmentID, saved task.SavedEnvironment) error {
	return s.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(metaBucket), []byte(environmentPrefix+id), saved) })
}

// EncryptedEnvironment returns the withheld values of a saved environment, or nil.
func (s *Store) EncryptedEnvironment(id task.EnvironmentID) ([]byte, error) {
	return view(s, func(tx *bolt.Tx) ([]byte, error) {
		return get[[]byte](tx.Bucket(metaBucket), []byte(encryptedPrefix+id))
	})
}

// PutEncryptedEnvironment stores values that are encrypted with [Keychain.EnvironmentKey].
func (s *Store) PutEncryptedEnvironment(id task.EnvironmentID, encrypted []byte) error {
	return s.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(metaBucket), []byte(encryptedPrefix+id), encrypted) })
}

// EncryptedEnvironments lists the environments that have encrypted values.
func (s *Store) EncryptedEnvironments() ([]task.EnvironmentID, error) {
	return view(s, func(tx *bolt.Tx) (ids []task.EnvironmentID, _ error) {
		cursor := tx.Bucket(metaBucket).Cursor()
		prefix := []byte(encryptedPrefix)
		for key, _ := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
			ids = append(ids, task.EnvironmentID(key[len(prefix):]))
		}
		return ids, nil
	})
}

// DeleteEncryptedEnvironment deletes an environment's encrypted values.
func (s *Store) DeleteEncryptedEnvironment(id task.EnvironmentID) error {
	return s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Delete([]byte(encryptedPrefix + id)) })
}

// Variables returns a project's variables. Here and below, the project "" has those that all share.
func (s *Store) Variables(project task.ProjectID) ([]task.Variable, error) {
	return view(s, func(tx *bolt.Tx) ([]task.Variable, error) {
		return get[[]task.Variable](tx.Bucket(metaBucket), []byte(variablesPrefix+project))
	})
}

// PutVariables replaces a project's variables.
func (s *Store) PutVariables(project task.ProjectID, variables []task.Variable) error {
	return s.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(metaBucket), []byte(variablesPrefix+project), variables) })
}

// askAboutVariables is askKeychain with advice that suits a variable.
func askAboutVariables(ctx context.Context, call func() (string, error)) (string, error) {
	value, err := askKeychain(ctx, call)
	return value, withAdvice(err, ", or pass secrets with direnv or from a shell.")
}

// EnvironmentKey returns the key of the encrypted environments, or [ErrNoKey].
// They are not kept in the keychain itself, since some hold only 2 KB in an entry.
func (k Keychain) EnvironmentKey(ctx context.Context) (string, error) {
	return askAboutVariables(ctx, func() (string, error) { return keyring.Get(keychainService, k.prefix+"env:key") })
}

// SetEnvironmentKey saves the key of the encrypted environments.
func (k Keychain) SetEnvironmentKey(ctx context.Context, key string) error {
	_, err := askAboutVariables(ctx, func() (string, error) { return "", keyring.Set(keychainService, k.prefix+"env:key", key) })
	return err
}

func (k Keychain) variableEntry(project task.ProjectID, name string) string {
	return k.prefix + "env:" + string(project) + "/" + name
}

// Variable returns the value of a secret variable, or [ErrNoKey].
func (k Keychain) Variable(ctx context.Context, project task.ProjectID, name string) (string, error) {
	return askAboutVariables(ctx, func() (string, error) { return keyring.Get(keychainService, k.variableEntry(project, name)) })
}

// SetVariable saves the value of a secret variable.
func (k Keychain) SetVariable(ctx context.Context, project task.ProjectID, name, value string) error {
	_, err := askAboutVariables(ctx, func() (string, error) { return "", keyring.Set(keychainService, k.variableEntry(project, name), value) })
	return err
}

// DeleteVariable deletes the value of a secret variable, if there is one.
func (k Keychain) DeleteVariable(ctx context.Context, project task.ProjectID, name string) error {
	_, err := askAboutVariables(ctx, func() (string, error) { return "", keyring.Delete(keychainService, k.variableEntry(project, name)) })
	return unlessMissing(err)
}
