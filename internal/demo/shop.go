package demo

import (
	"context"
	"crypto/rand"
	"maps"

	"example.com/guard/internal/demo/shop"
)

// startDelivery runs the delivery service, which both scenarios use, and sets the variables of the shop's connectors.
func (r *runner) startDelivery(ctx context.Context, natsURL string) (*shop.Service, error) {
	token := rand.Text()
	delivery, err := shop.Start(ctx, shop.Delivery, shop.Options{DatabaseURL: r.database, Token: token, Log: r.Log})
	if err != nil {
		return nil, err
	}
	r.onClose(delivery.Stop)
	maps.Copy(r.env, shop.Env(natsURL, delivery.URL(), token))
	return delivery, nil
}

func (r *runner) copyShopFiles(names ...string) error {
	for _, name := range names {
		text, err := shop.Files.ReadFile(name)
		if err == nil {
			err = r.write(name, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
