package batches

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// markOrderProblems gives a problem to each item that waits for one which is not there, or for itself through others.
func markOrderProblems(items []api.BatchItem) {
	byNumber := map[int]*api.BatchItem{}
	for i := range items {
		item := &items[i]
		if byNumber[item.Number] != nil {
			item.Problem = cmp.Or(item.Problem, "Another item has the same number; give each its own.")
		}
		if len(item.After) > task.MostPredecessors {
			item.Problem = cmp.Or(item.Problem, fmt.Sprintf("It waits for more than %d items; leave some out.", task.MostPredecessors))
		}
		byNumber[item.Number] = item
	}
	finished := map[int]bool{}
	var path []int
	var visit func(*api.BatchItem)
	visit = func(item *api.BatchItem) {
		path = append(path, item.Number)
		for _, number := range item.After {
			switch {
			case byNumber[number] == nil:
				item.Problem = cmp.Or(item.Problem, fmt.Sprintf("It waits for item %d, which is not in the batch; take that out.", number))
			case finished[number]:
			case slices.Contains(path, number):
				item.Problem = cmp.Or(item.Problem, describeCycle(path[slices.Index(path, number):]))
			default:
				visit(byNumber[number])
			}
		}
		path = path[:len(path)-1]
		finished[item.Number] = true
	}
	for i := range items {
		if !finished[items[i].Number] {
			visit(&items[i])
		}
	}
}

func describeCycle(numbers []int) string {
	var chain []string
	for _, number := range slices.Concat(numbers, numbers[:1]) {
		chain = append(chain, strconv.Itoa(number))
	}
	return "It is in a cycle (" + strings.Join(chain, " after ") + "), in which no task could start; take out one of those waits."
}
