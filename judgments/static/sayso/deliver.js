// Posts a form until our own server replies, and tells the participant while that takes long.

const TIMEOUT_MS = 15000;
const TELL_AFTER_MS = 3000;
const LONGEST_PAUSE_MS = 4000;

// `isStored` tells an acknowledgement: a proxy's or a Wi-Fi portal's page is none.
export async function deliver(address, fields, isStored) {
  const notice = document.getElementById("offline");
  const slow = setTimeout(() => (notice.hidden = false), TELL_AFTER_MS);
  for (let failures = 0; ; failures++) {
    const reply = await post(address, fields, isStored);
    if (reply) {
      clearTimeout(slow);
      notice.hidden = true;
      return reply;
    }
    if (failures) notice.hidden = false;
    const pause = Math.min(500 * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

async function post(address, fields, isStored) {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(address, {
      method: "POST",
      headers: { Accept: "application/json" },
      body: new URLSearchParams(fields),
      keepalive: true,
      signal: request.signal,
    });
    const reply = await response.json();
    const isRefused = [404, 409, 413, 422].includes(response.status) && reply.error;
    return (response.ok && isStored(reply)) || isRefused ? reply : null;
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
  }
}
