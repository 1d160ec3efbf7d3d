package tasklist

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestSubtasksStandUnderTheirParent(t *testing.T) {
	m := model{tasks: map[task.ID]*api.Task{}}
	for age, pair := range [][2]task.ID{{"parent"}, {"other"}, {"first", "parent"}, {"second", "parent"}, {"inner", "first"}, {"stray", "elsewhere"}} {
		made := api.Task{ID: pair[0], State: task.Ready, Created: time.Unix(int64(age), 0)}
		made.Parent = pair[1]
		m.put(made)
	}
	var order []task.ID
	for _, listed := range m.grouped(api.TaskQuery{})[task.GroupReady] {
		order = append(order, listed.ID)
	}
	assert.Equal(t, []task.ID{"stray", "other", "parent", "first", "inner", "second"}, order)
}
