package environ

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/convoy/task"
	"drover/store"
)

// cipher returns the cipher of the data folder's key, which it makes if the keychain has none.
func (s *Service) cipher(ctx context.Context) (cipher.AEAD, error) {
	release, err := s.keyTurn.Take(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if s.key == "" {
		key, err := s.Keychain.EnvironmentKey(ctx)
		if errors.Is(err, store.ErrNoKey) {
			key = rand.Text() + rand.Text()
			err = s.Keychain.SetEnvironmentKey(ctx, key)
		}
		if err != nil {
			return nil, err
		}
		s.key = key
	}
	key := sha256.Sum256([]byte(s.key))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s *Service) encrypt(ctx context.Context, id task.EnvironmentID, withheld proc.Env) error {
	gcm, err := s.cipher(ctx)
	if err != nil {
		return err
	}
	return s.Store.PutEncryptedEnvironment(id, gcm.Seal(nil, nil, []byte(strings.Join(withheld, "\x00")), []byte(id)))
}

// decrypt returns nil if the values were never saved.
func (s *Service) decrypt(ctx context.Context, id task.EnvironmentID) (proc.Env, error) {
	encrypted, err := s.Store.EncryptedEnvironment(id)
	if err != nil || encrypted == nil {
		return nil, err
	}
	gcm, err := s.cipher(ctx)
	if err != nil {
		return nil, err
	}
	joined, err := gcm.Open(nil, nil, encrypted, []byte(id))
	if err != nil {
		return nil, errors.New("The keychain no longer has the key with which Drover saved them.")
	}
	return strings.Split(string(joined), "\x00"), nil
}

// deleteUnused deletes the encrypted values of tasks that are merged or discarded.
func (s *Service) deleteUnused() error {
	ids, err := s.Store.EncryptedEnvironments()
	if err != nil || ids == nil {
		return err
	}
	open, err := s.Store.OpenTasks()
	if err != nil {
		return err
	}
	for _, id := range ids {
		if !slices.ContainsFunc(open, func(t task.Task) bool { return t.Environment == id }) {
			err = errors.Join(err, s.Store.DeleteEncryptedEnvironment(id))
		}
	}
	return err
}
