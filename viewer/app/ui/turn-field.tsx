export function TurnField(props: {
  label: string;
  value: number;
  max: number;
  onChange(turn: number): void;
}) {
  const { label, onChange, ...input } = props;
  return (
    <label>
      {label}
      <input
        type="number"
        className="field turn-field"
        min={0}
        {...input}
        onChange={({ target }) => onChange(Math.max(Math.trunc(target.valueAsNumber) || 0, 0))}
      />
    </label>
  );
}
