// Proxy passes requests on to a provider, and its replies back unchanged and undelayed. For each
// reply it prints a line of JSON with the usage and the outcome.
//
//	API_KEY=... proxy [-listen ADDRESS] BASE_URL
//
// With a key, whoever can reach the proxy can spend it. With none, each client's own passes through.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"time"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the `address` to listen on")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: API_KEY=... proxy [-listen ADDRESS] BASE_URL")
		flag.PrintDefaults()
	}
	flag.Parse()
	upstream, err := url.Parse(flag.Arg(0))
	if flag.NArg() != 1 || err != nil || upstream.Host == "" {
		flag.Usage()
		os.Exit(2)
	}
	log.SetFlags(0)
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Handler: newProxy(upstream, os.Getenv("API_KEY"), os.Stdout), ReadHeaderTimeout: time.Minute}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	log.Printf("listening on http://%s", listener.Addr())
	go func() {
		if err := server.Serve(listener); err != http.ErrServerClosed {
			log.Fatal(err)
		}
	}()

	// One interrupt waits until the replies under way are metered. A second does not.
	<-interrupted.Done()
	stop()
	if err := server.Shutdown(context.Background()); err != nil {
		log.Fatal(err)
	}
}
