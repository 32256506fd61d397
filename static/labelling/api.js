// Requests to the labelling API. What the network loses is sent again, for as long as it takes.

const RETRY_MILLISECONDS = 1500;
const TIMEOUT_MILLISECONDS = 20000;

/** The server's answer, `{status, body}`. `makeBody` is called anew for each try. */
export async function request(method, url, makeBody, onOffline) {
  for (;;) {
    try {
      const response = await fetch(url, {
        method,
        headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
        body: JSON.stringify(makeBody()),
        signal: AbortSignal.timeout?.(TIMEOUT_MILLISECONDS),
      });
      if (response.status < 500) return { status: response.status, body: await response.json() };
    } catch {
      // No connection, or a proxy's page in place of JSON: both may pass.
    }
    onOffline();
    await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
  }
}

function csrfToken() {
  // Read each time, as signing in from another tab changes it.
  return document.cookie.match(/(?:^|; )rejoinder_csrf=([^;]*)/)?.[1] ?? "";
}
