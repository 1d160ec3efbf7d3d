package store

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASilentKeychainIsGivenUpOnAndAskedAgainLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		answer := make(chan struct{})
		defer close(answer)
		_, err := askKeychain(t.Context(), func() (string, error) {
			<-answer
			return "too late", nil
		})
		assert.ErrorContains(t, err, "keychain did not answer")
		assert.Equal(t, keychainPatience, time.Since(began))

		key, err := askKeychain(t.Context(), func() (string, error) { return "key", nil })
		require.NoError(t, err)
		assert.Equal(t, "key", key)
	})
}
