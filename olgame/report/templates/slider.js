for (const plane of document.querySelectorAll(".plane")) {
  const [slider, button, status] = ["input", "button", "output"].map(tag => plane.querySelector(tag));
  let timer = null;

  const show = () => {
    const now = slider.valueAsNumber;
    for (const group of plane.querySelectorAll("[data-only], [data-from]")) {
      const { only, from } = group.dataset;
      const visible = only === undefined ? Number(from) <= now : Number(only) === now;
      group.setAttribute("display", visible ? "inline" : "none");
    }
    status.textContent = plane.querySelector(`[data-only="${now}"]`).dataset.status;
    slider.setAttribute("aria-valuetext", status.textContent);
  };
  const pause = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const advance = () => {
    slider.stepUp();
    show();
    if (slider.value === slider.max) pause();
  };

  slider.addEventListener("input", () => { pause(); show(); });
  button.addEventListener("click", () => {
    if (timer !== null) return pause();
    if (slider.value === slider.max) slider.value = 0;
    show();
    button.textContent = "Pause";
    timer = setInterval(advance, 450);
  });
  plane.querySelector(".slider").hidden = slider.max === "0";
}
