// Keeps a phone's screen on while the page is visible.

// Browsers grant a wake lock only to HTTPS and localhost. A phone on the vehicle's network is neither,
// but it also stays awake while it plays a live video, so it is given a blank one.
function playBlankVideo() {
  let video = document.getElementById("awake");
  if (!video) {
    const canvas = Object.assign(document.createElement("canvas"), { width: 16, height: 16 });
    video = Object.assign(document.createElement("video"), { id: "awake", muted: true, playsInline: true });
    const paint = () => canvas.getContext("2d").fillRect(0, 0, 16, 16);
    paint();
    setInterval(paint, 1000);
    video.srcObject = canvas.captureStream();
    document.body.prepend(video);
  }
  video.play().catch(() => {}); // refused until the first touch, on some phones
}

async function keepAwake() {
  if (document.hidden) return;
  try {
    await navigator.wakeLock.request("screen");
  } catch {
    playBlankVideo();
  }
}

document.addEventListener("visibilitychange", keepAwake);
document.addEventListener("click", keepAwake, { once: true });
keepAwake();
