"""Public URLs through cloudflared or ngrok."""
