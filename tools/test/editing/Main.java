package old;

import java.io.*;
import java.lang.annotation.*;
import java.util.*;

/** Names things in every way that a class file can. What is to be renamed starts with "old". */
public class Main {
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.TYPE_USE, ElementType.METHOD, ElementType.PARAMETER, ElementType.RECORD_COMPONENT})
  @interface OldTag {
    Class<?>[] oldTypes() default {OldShape.class};
    OldColor oldColor() default OldColor.RED;
  }

  enum OldColor { RED, GREEN }

  sealed interface OldShape permits OldPoint { int oldArea(); }

  record OldPoint(@OldTag int oldX, List<OldColor> oldColors) implements OldShape {
    public int oldArea() { return oldX * oldX; }
  }

  interface OldStep extends Serializable { long oldApply(OldShape shape); }

  static class OldBox<T extends OldShape> implements Serializable {
    protected int oldCount;
    class OldLid<U> {}
    OldBox<OldPoint>.OldLid<@OldTag OldColor> oldLid;
  }

  static class OldCrate extends OldBox<OldPoint> {}

  @OldTag(oldTypes = {OldBox[].class}, oldColor = OldColor.GREEN)
  static Object oldMake(@OldTag OldShape shape) {
    class OldLocal {}
    List<@OldTag OldLocal> locals = new ArrayList<>();
    locals.add(new @OldTag OldLocal());
    return locals.get(0);
  }

  static Object copy(Object object) throws Exception {
    var bytes = new ByteArrayOutputStream();
    new ObjectOutputStream(bytes).writeObject(object);
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  public static void main(String[] args) throws Exception {
    OldShape shape = args.length > 0 ? null : new OldPoint(3, List.of(OldColor.RED));
    long factor = shape.oldArea();
    OldStep[] steps = {each -> factor * each.oldArea(), OldShape::oldArea};
    for (OldStep step : steps) System.out.println(((OldStep) copy(step)).oldApply(shape));
    System.out.println(shape + " " + ++new OldCrate().oldCount);

    Class<?> local = oldMake(shape).getClass();
    var maker = local.getEnclosingMethod();
    OldTag tag = maker.getAnnotation(OldTag.class);
    OldTag plain = (OldTag) maker.getParameterAnnotations()[0][0];
    System.out.println(local.getSimpleName() + " " + maker + " " + local.getNestHost());
    System.out.println(tag.oldTypes()[0] + " " + tag.oldColor() + " " + plain.oldTypes()[0]);
    System.out.println(OldBox.class.getDeclaredFields()[1].getAnnotatedType().getType());
    System.out.println(OldShape.class.getPermittedSubclasses()[0].getRecordComponents()[1].getAccessor().toGenericString());
  }
}
