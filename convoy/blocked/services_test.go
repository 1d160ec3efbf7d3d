//go:build unix

package blocked

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestAServiceOfThisComputerIsNamed(t *testing.T) {
	listening := func() []int { return []int{5432, 6379, 127} }
	for output, want := range map[string]string{
		`psql: error: connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused`: "localhost:5432",
		"Error: connect ECONNREFUSED ::1:6379\nError: connect ECONNREFUSED 127.0.0.1:6379":                   "localhost:6379",
		"dial tcp [::1]:5432: connect: connection refused":                                                   "localhost:5432",
		"Error 111 connecting to localhost:6379. Connection refused.":                                        "localhost:6379",
		"HTTPConnectionPool(host='localhost', port=5432): [Errno 111] Connection refused":                    "localhost:5432",
		"curl: (7) Failed to connect to localhost port 5432 after 0 ms":                                      "localhost:5432",
		"connect ECONNREFUSED 127.0.0.1:9999":                                                                "",
		"serving at localhost:5432\nexpected 2, got 3":                                                       "",
		"db.example.test:5432: connection refused":                                                           "",
	} {
		assert.Equal(t, want, strings.Join(task.BlockTargets(Services(output, listening)), " "), output)
	}
}
