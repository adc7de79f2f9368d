// Messages between this browser's tabs. Where those are blocked too, nothing is sent or heard.

export function channel(name, onMessage) {
  try {
    const opened = new BroadcastChannel(name);
    opened.onmessage = ({ data }) => onMessage(data, opened);
    return opened;
  } catch {
    return null;
  }
}
