package console

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/server/console/picture"
	"example.com/guard/internal/server/console/words"
	"example.com/guard/model"
)

const tasksPageSize, itemsPageSize, eventsPageSize = 25, 100, 200

type tasksPage struct {
	Filter model.ListTasksParams
	States []model.TaskState
	Tasks  []model.Task
	Paging paging
}

func (v *visit) showTasks() error {
	p := tasksPage{
		Filter: model.ListTasksParams{
			Task: strings.TrimSpace(v.query.Get("q")), State: model.TaskState(v.query.Get("state")), Cursor: v.query.Get("cursor"), Limit: v.pageSize(tasksPageSize),
		},
		States: []model.TaskState{
			model.TaskStateOpen, model.TaskStateCompleted, model.TaskStateCompensating, model.TaskStatePartial, model.TaskStateCompensated, model.TaskStateResolved,
		},
	}
	list, err := v.service.ListTasks(v.ctx(), v.caller(), p.Filter)
	if err != nil {
		return err
	}
	p.Tasks, p.Paging = list.Items, v.paging("cursor", list.NextCursor)
	return show(v, http.StatusOK, "tasks", words.P("nav.tasks"), p)
}

type taskPage struct {
	model.Task
	// Graph is nil for a task that is too big to draw.
	Graph *picture.Graph
	// Results count the items, and lead to those alone. Result is the chosen one.
	Results    []resultFilter
	Result     model.Result
	AllResults string
	Rows       []model.Item
	RowPaging  paging

	Timeline       []moment
	TimelinePaging paging
	// Detailed is set when the timeline has every event. OtherDetail leads to the opposite.
	Detailed    bool
	OtherDetail string
}

type resultFilter struct {
	Result model.Result
	Count  int
	Link   string
}

// Undoable reports that something stands whose undo nobody has asked for.
func (p taskPage) Undoable() bool {
	return p.Counts[string(model.ResultStanding)]+p.Counts[string(model.ResultInProgress)] > 0
}

// StepsUndoable reports that a step can be undone by itself. A saga that has not ended is undone only whole.
func (p taskPage) StepsUndoable() bool {
	ended := p.State == model.TaskStateCompleted || p.State == model.TaskStateResolved || slices.ContainsFunc(p.Items, func(i model.Item) bool { return i.Intent != "" })
	return len(p.Items) > 1 && (p.Saga == nil || ended)
}

// Moving reports that the task may change without a person.
func (p taskPage) Moving() bool {
	return p.Counts[string(model.ResultUndoing)]+p.Counts[string(model.ResultInProgress)]+p.Counts[string(model.ResultUnknown)] > 0
}

func (v *visit) showTask() error {
	task, err := v.service.GetTask(v.ctx(), v.caller(), v.id())
	if err != nil {
		return err
	}
	p := taskPage{Task: task, Graph: picture.Layout(task.Items), Result: model.Result(v.query.Get("result")), AllResults: v.here("result", "", "from", "")}
	for _, result := range slices.Sorted(maps.Keys(task.Counts)) {
		p.Results = append(p.Results, resultFilter{model.Result(result), task.Counts[result], v.here("result", result, "from", "")})
	}
	p.Rows, p.RowPaging = pageOf(v, slices.DeleteFunc(slices.Clone(task.Items), func(i model.Item) bool { return p.Result != "" && i.Result != p.Result }))
	if err := v.addTimeline(&p); err != nil {
		return err
	}
	return show(v, http.StatusOK, "task", words.P("task.title", "task", task.ID), p)
}

// pageOf returns the page of a list that the parameter `from` asks for.
func pageOf[T any](v *visit, all []T) ([]T, paging) {
	from, _ := strconv.Atoi(v.query.Get("from")) // anything else is the start
	from = min(max(from, 0), len(all))
	if to := from + itemsPageSize; to < len(all) {
		return all[from:to], v.paging("from", new(strconv.Itoa(to)))
	}
	return all[from:], v.paging("from", nil)
}
