package demo

import (
	"context"
	"crypto/rand"
	"maps"

	"example.com/guard/internal/demo/shop"
)

// startDelivery runs the delivery service, which both stories use, and sets the variables of the shop's connectors.
func (s *stage) startDelivery(ctx context.Context, natsURL string) (*shop.Service, error) {
	token := rand.Text()
	delivery, err := shop.Start(ctx, shop.Delivery, shop.Options{DatabaseURL: s.database, Token: token, Log: s.Log})
	if err != nil {
		return nil, err
	}
	s.later(delivery.Stop)
	maps.Copy(s.env, shop.Env(natsURL, delivery.URL(), token))
	return delivery, nil
}

func (s *stage) copyShopFiles(names ...string) error {
	for _, name := range names {
		text, err := shop.Files.ReadFile(name)
		if err == nil {
			err = s.write(name, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
