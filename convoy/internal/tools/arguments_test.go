package tools

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSameArgumentsAreTheSameRequestHoweverTheyAreSpelled(t *testing.T) {
	for _, given := range []string{`{"b": [1, 2], "a": "<x>"}`, `"{\"a\":\"<x>\",\"b\":[1,2]}"`} {
		object, err := objectIn([]byte(given))
		require.NoError(t, err)
		assert.Equal(t, `{"a":"<x>","b":[1,2]}`, string(object))
	}
	for _, given := range []string{`[1]`, `"words"`, `{"a":`} {
		_, err := objectIn([]byte(given))
		assert.ErrorContains(t, err, "must be a JSON object", given)
	}
}
