package shop_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/saga/sagafile"
)

func TestTheSagaLoadsAndFitsItsInput(t *testing.T) {
	r := open(t)
	saga, ok := must(sagafile.Load([]string{filepath.Join(r.dir, shop.Saga)}, r.env, r.connectors)).Get("order")
	if !ok || len(saga.Steps) != 3 || saga.OnFailure != sagafile.Compensate {
		t.Fatalf("%+v", saga)
	}
	for i, want := range r.steps("o", good) {
		if action, _ := r.connectors.Action(shop.Tenant, saga.Steps[i].Type); action != want.action {
			t.Errorf("step %d is %s", i+1, saga.Steps[i].Type)
		}
	}
	if err := saga.ValidateInput(must(json.Marshal(good))); err != nil {
		t.Fatal(err)
	}
	if saga.ValidateInput(must(json.Marshal(shop.Input{}))) == nil {
		t.Fatal("an empty order passed")
	}
}
