// This example reserves stock through the guard, then undoes the reservation.
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"

	"example.com/guard/client"
	"example.com/guard/model"
)

func main() {
	if err := run(context.Background(), "T-"+rand.Text()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, task string) error {
	guard, err := client.NewClientWithResponses(os.Getenv("GUARD_URL"), client.WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.Header.Set("Authorization", "Bearer "+os.Getenv("GUARD_TOKEN"))
		return nil
	}))
	if err != nil {
		return err
	}

	// The key comes from the work, not from the attempt, so a repeat of this request is the same write.
	reserved, err := guard.CreateActionWithResponse(ctx, &model.CreateActionParams{IdempotencyKey: "reserve-" + task},
		model.ActionRequest{Task: task, Step: "reserve", Type: "inventory.reserve", Input: json.RawMessage(`{"qty": 2}`)})
	if err != nil {
		return err
	}
	if reserved.JSON201 == nil || reserved.JSON201.State != model.StateSucceeded {
		return fmt.Errorf("not reserved: %s", reserved.Body)
	}
	// A repeat of a write that has since been taken back is still `succeeded`.
	if reserved.JSON201.Undone {
		return fmt.Errorf("the reservation has been undone: %s", reserved.JSON201.Next)
	}
	fmt.Println("reserved", reserved.JSON201.Evidence.Object)

	undone, err := guard.CompensateTaskWithResponse(ctx, task, &model.CompensateTaskParams{IdempotencyKey: "undo-" + task},
		model.CompensationRequest{Reason: "The delivery could not be booked."})
	if err != nil {
		return err
	}
	if undone.JSON201 == nil || undone.JSON201.State != model.TaskStateCompensated {
		return fmt.Errorf("not undone: %s", undone.Body)
	}
	fmt.Printf("%s: %s\n", undone.JSON201.State, undone.JSON201.Next)
	return nil
}
