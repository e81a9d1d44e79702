package rest

import (
	"context"
	"net/http"

	"example.com/guard/internal/server/admission"
	"example.com/guard/internal/server/problem"
	"example.com/guard/internal/service"
	"example.com/guard/internal/task"
	"example.com/guard/model"
)

func (h handlers) CreatePreviewJob(ctx context.Context, r CreatePreviewJobRequestObject) (CreatePreviewJobResponseObject, error) {
	out, err := h.s.StartPreview(ctx, admission.Caller(ctx), *r.Body, admission.Wait(r.Params.Prefer, service.DefaultWait))
	if out.State == model.PreviewJobStateRunning {
		return CreatePreviewJob202JSONResponse(out), err
	}
	return CreatePreviewJob201JSONResponse{PreviewJobReadJSONResponse(out)}, err
}

func (h handlers) GetPreviewJob(ctx context.Context, r GetPreviewJobRequestObject) (GetPreviewJobResponseObject, error) {
	out, err := h.s.GetPreview(ctx, admission.Caller(ctx), r.ID)
	return GetPreviewJob200JSONResponse{PreviewJobReadJSONResponse(out)}, err
}

func (h handlers) DeletePreviewJob(ctx context.Context, r DeletePreviewJobRequestObject) (DeletePreviewJobResponseObject, error) {
	return DeletePreviewJob204Response{}, h.s.DeletePreview(ctx, admission.Caller(ctx), r.ID)
}

func (h handlers) ListPreviewJobTasks(ctx context.Context, r ListPreviewJobTasksRequestObject) (ListPreviewJobTasksResponseObject, error) {
	out, err := h.s.ListPreviewTasks(ctx, admission.Caller(ctx), r.ID, r.Params)
	return ListPreviewJobTasks200JSONResponse(out), err
}

func (h handlers) GetBatchProgress(ctx context.Context, r GetBatchProgressRequestObject) (GetBatchProgressResponseObject, error) {
	out, err := h.s.GetBatchProgress(ctx, admission.Caller(ctx), r.ID)
	return GetBatchProgress200JSONResponse{BatchProgressReadJSONResponse(out)}, err
}

func (h handlers) ListBatchTasks(ctx context.Context, r ListBatchTasksRequestObject) (ListBatchTasksResponseObject, error) {
	out, err := h.s.ListBatchTasks(ctx, admission.Caller(ctx), r.ID, r.Params)
	return ListBatchTasks200JSONResponse(out), err
}

func (h handlers) PauseBatch(ctx context.Context, r PauseBatchRequestObject) (PauseBatchResponseObject, error) {
	out, err := h.s.ControlBatch(ctx, admission.Caller(ctx), r.ID, task.BatchPaused)
	return PauseBatch200JSONResponse{BatchProgressReadJSONResponse(out)}, err
}

func (h handlers) ResumeBatch(ctx context.Context, r ResumeBatchRequestObject) (ResumeBatchResponseObject, error) {
	out, err := h.s.ControlBatch(ctx, admission.Caller(ctx), r.ID, task.BatchGoesOn)
	return ResumeBatch200JSONResponse{BatchProgressReadJSONResponse(out)}, err
}

func (h handlers) StopBatch(ctx context.Context, r StopBatchRequestObject) (StopBatchResponseObject, error) {
	out, err := h.s.ControlBatch(ctx, admission.Caller(ctx), r.ID, task.BatchStopped)
	return StopBatch200JSONResponse{BatchProgressReadJSONResponse(out)}, err
}

func (h handlers) GetBatchAccount(ctx context.Context, r GetBatchAccountRequestObject) (GetBatchAccountResponseObject, error) {
	file, err := h.s.ExportAccount(ctx, admission.Caller(ctx), r.ID)
	return accountResponse(func(w http.ResponseWriter) { problem.Stream(ctx, h.log, w, file.Write) }), err
}

type accountResponse func(http.ResponseWriter)

func (send accountResponse) VisitGetBatchAccountResponse(w http.ResponseWriter) error {
	w.Header().Set("Content-Type", "text/csv")
	send(w)
	return nil
}
