package shop

import "embed"

// Files holds Connectors and Saga. Write them beside a guard.yaml with os.CopyFS.
//
//go:embed *.yaml
var Files embed.FS

// Connectors are the names in Files of the three connectors.
var Connectors = []string{"payment.yaml", "stock.yaml", "delivery.yaml"}

// Saga is the name in Files of the saga `order`.
const Saga = "order.yaml"

// Env returns the environment variables that the connectors use.
func Env(natsURL, deliveryURL, deliveryToken string) map[string]string {
	return map[string]string{"SHOP_NATS_URL": natsURL, "SHOP_DELIVERY_URL": deliveryURL, "SHOP_DELIVERY_TOKEN": deliveryToken}
}

// Input is the saga's input.
type Input struct {
	Customer string `json:"customer"`
	Amount   int64  `json:"amount"`
	SKU      string `json:"sku"`
	Qty      int64  `json:"qty"`
	Address  string `json:"address"`
}
