package rest

import (
	"context"

	"example.com/guard/internal/server/admission"
)

func (h handlers) ListBatches(ctx context.Context, r ListBatchesRequestObject) (ListBatchesResponseObject, error) {
	out, err := h.s.ListBatches(ctx, admission.Caller(ctx), r.Params)
	return ListBatches200JSONResponse(out), err
}

func (h handlers) GetAgent(ctx context.Context, r GetAgentRequestObject) (GetAgentResponseObject, error) {
	out, err := h.s.GetAgent(ctx, admission.Caller(ctx), r.ID)
	return GetAgent200JSONResponse(out), err
}
