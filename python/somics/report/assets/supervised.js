// A supervised map: what each node predicts.
{
  const { views } = data.supervised;
  const [menu, flatters] = ["predicted", " Training saw these rows' answers, so judge by cross-validation."];
  addMenu(menu, "Show").append(...views.map(({ title }, i) => new Option(title, i)));
  const view = () => {
    const stored = views[chosen(menu)];
    return storedView({ ...stored, caption: stored.caption + flatters });
  };
  $("tabs").prepend(addTab("prediction", "Prediction", views.length > 1 ? [menu] : [], view));
  map.show("prediction");
}
