//go:build !linux

package main

import (
	"context"
	"errors"
)

func goOffline(context.Context) error { return errors.New("only Linux has network namespaces") }
