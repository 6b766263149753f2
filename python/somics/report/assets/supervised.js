// A supervised map: what each node predicts.
{
  const { views } = data.supervised;
  const menu = "predicted";
  const caution = "Training saw these rows' answers, so judge by cross-validation.";
  addMenu(menu, "Show").append(...views.map(({ title }, i) => new Option(title, i)));
  const view = () => {
    const stored = views[menuValue(menu)];
    return storedView({ ...stored, caption: `${stored.caption} ${caution}` });
  };
  $("tabs").prepend(addTab("prediction", "Prediction", views.length > 1 ? [menu] : [], view));
  map.show("prediction");
}
